//! How wasmtime is set up. Compiled code fits only the settings that it was compiled with.

use anyhow::Result;
use wasmtime::{Config, Engine};

/// Names these settings in the cache. Change it when they change.
pub(super) const NAME: &str = "wasmtime48a";

/// An engine that runs compiled code, and skips the cost of setting up a compiler.
pub(crate) fn runner() -> Result<Engine> {
    let mut config = Config::new();
    config.enable_compiler(false);
    build(config)
}

/// An engine that compiles code for [`runner`].
pub(crate) fn compiler() -> Result<Engine> {
    build(Config::new())
}

fn build(mut config: Config) -> Result<Engine> {
    config.consume_fuel(true);
    config.max_wasm_stack(1 << 20);
    // The default reserves over 4 GiB of addresses, which fails under `ulimit -v`.
    config.memory_reservation(64 << 20);
    config.memory_reservation_for_growth(64 << 20);
    config.memory_guard_size(64 << 10);
    // A trap is reported by its cause alone, so nothing needs to walk or name the frames.
    config.wasm_backtrace_max_frames(None);
    config.generate_address_map(false);
    config.native_unwind_info(false);
    Ok(Engine::new(&config)?)
}
