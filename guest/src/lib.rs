//! Every decision that intent-review makes, and the stored format.
//!
//! Start reading at `pipeline`, which lists the checks for each event in their order. It is pure:
//! it turns the state, an event and the time into a verdict and a new state. `engine` loads and
//! saves around it through a [`Folder`], which is WASI's file system in the component and memory
//! in the tests. Only `messages` holds words.

mod adoption;
mod agent_command;
mod call;
mod changes;
mod commands;
#[cfg(target_arch = "wasm32")]
mod component;
mod constraints;
mod context;
mod delivery;
mod duties;
mod enforce;
mod engine;
mod facts;
mod folder;
mod gate;
mod input;
mod messages;
mod pause;
mod pipeline;
mod reader;
mod sessions;
mod state;
mod store;
mod sweep;
mod tasks;
mod text;

pub use commands::{
    judge_past_calls, plan_audit, run, run_on_changes, run_on_constraints, run_on_ledger,
};
pub use engine::{decide, decide_and_waive, idle};
pub use folder::{Folder, IoError};

#[allow(unsafe_code, clippy::all, reason = "generated code that crosses the component boundary")]
mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "review", generate_all, pub_export_macro: true });
}

/// The types of the interface.
pub mod wit {
    pub use crate::bindings::exports::intent_review::core::{
        audit, changes, commands, constraints, hooks, ledger, types, waivers,
    };
}
