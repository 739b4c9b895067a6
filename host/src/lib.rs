//! Runs the intent-review component, which keeps a user's constraints in force through
//! an agent's session.
//!
//! The component makes every decision and owns the stored format. This crate gives it
//! one folder, `<project>/.intent-review/`, bounds its memory and running time, and
//! answers its questions about the world outside. The types in [`wit`] are generated
//! from `wit/*.wit`, which is their reference.
//!
//! ```no_run
//! use intent_review::wit::hooks::{Event, EventKind, Harness, Message, Origin};
//! use intent_review::{DataDir, Runtime};
//!
//! let runtime = Runtime::load(DataDir::from_env()?)?;
//! let project = runtime.open("path/to/project")?;
//! let text = "Clean the orders, but don't touch the original".into();
//! let verdict = project.decide(&Event {
//!     session: "session-1".into(),
//!     agent: None,
//!     harness: Harness {
//!         name: "my-agent".into(),
//!         attended: true,
//!         can_ask: false,
//!         reports_batches: false,
//!         scratch_folders: vec![],
//!         home: None,
//!     },
//!     room: 10_000,
//!     planning: false,
//!     kind: EventKind::Message(Message { text, origin: Origin::Typed, turn: None, question: None }),
//! })?;
//! println!("for the model: {:?}", verdict.context);
//! # anyhow::Ok(())
//! ```

mod cli;
mod copies;
mod data_dir;
mod exact_path;
mod harness;
mod hook;
mod index;
mod install;
mod instructions;
mod keep_safe;
mod language;
mod lock;
mod needs;
mod path;
mod policy;
mod private;
mod project;
mod protocol;
mod roots;
mod runtime;
mod shelves;
mod spelling;
mod sys;
mod terminal;
mod terms;
mod tree;
mod tui;

pub use data_dir::DataDir;
pub use project::Project;
pub use runtime::Runtime;

const NAME: &str = "intent-review";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The adapters, for tests that feed them payloads. Not part of the library's interface.
#[doc(hidden)]
pub mod adapter {
    pub use crate::harness::{Host, parse, scratch_folders, unreadable};
    pub use crate::protocol::Incoming;
}

/// The component's interface. `wit/*.wit` documents each type.
pub mod wit {
    pub use crate::runtime::bindings::exports::intent_review::core::{
        audit, changes, commands, constraints, hooks, ledger, types, waivers,
    };
}

/// The program's entry point. Not part of the library's interface.
#[doc(hidden)]
pub fn main() -> std::process::ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match arguments.split_first() {
        Some((command, rest)) if command == "hook" && !hook::is_run_by_hand(rest) => {
            hook::main(rest, cli::chat::answer)
        }
        _ => cli::main(),
    }
}

/// The program's commands, for tests that walk through them. Not part of the library's interface.
#[doc(hidden)]
pub fn command_line() -> clap::Command {
    cli::definition()
}
