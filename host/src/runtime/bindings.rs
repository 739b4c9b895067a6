//! Rust types for `wit/`.
#![allow(unsafe_code, reason = "the generated calls skip type checks that were made on loading")]

wasmtime::component::bindgen!({
    path: "../wit",
    world: "intent-review:core/review",
    additional_derives: [PartialEq, Hash],
    imports: { default: trappable },
    with: {
        "wasi:filesystem/types.descriptor": super::filesystem::Descriptor,
        "wasi:filesystem/types.directory-entry-stream": super::filesystem::Entries,
    },
});
