//! Every decision that intent-review makes, and the stored format.
//!
//! `machine` is pure: it turns a `World`, an event and the time into a verdict and a changed
//! `World`. `engine` loads and saves around it through a [`Folder`], which is WASI's file system in
//! the component and memory in tests.

mod commands;
#[cfg(target_arch = "wasm32")]
mod component;
mod engine;
mod facts;
mod fields;
mod machine;
mod secret;
mod state;
mod store;
mod sweep;
mod text;

pub use commands::run;
pub use engine::{decide, idle};
pub use store::folder::{Folder, IoError};

#[allow(unsafe_code, clippy::all, reason = "generated code that crosses the component boundary")]
mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "review", generate_all, pub_export_macro: true });
}

/// The types of the interface.
pub mod wit {
    pub use crate::bindings::exports::intent_review::core::{commands, hooks, types};
}
