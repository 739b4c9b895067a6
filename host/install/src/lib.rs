//! Puts intent-review into a harness, checks it there and takes it out.
//!
//! This is part of the `intent-review` binary, kept apart so that it builds without wasmtime.

mod claim;
mod claude;
mod codex;
mod codex_trust;
mod commands;
mod doctor;
mod edit;
mod finding;
mod gemini;
mod harness;
mod hooks;
mod machine;
mod opencode;
mod plugin;
mod problem;
mod program;
mod project;
mod settings;
mod setup;
mod status_line;
#[cfg(test)]
mod tests;

pub use claim::taken_by_other_scope;
pub use commands::{InitArgs, RemoveArgs, UpdateArgs, init, remove, update};
pub use doctor::{DoctorArgs, Duty, State, StateProblem, doctor};
pub use machine::data_dir;

const NAME: &str = "intent-review";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Where hooks are registered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// The harness's plugin, for all of the user's projects
    #[default]
    User,
    /// The settings file of one project
    Project,
}
