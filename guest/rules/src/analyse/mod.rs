//! Works out a tool call's effects without running it. It asks the disk only for the scripts that the call runs.
//!
//! The modules here call each other, because a shell runs programs and a program may run a shell.

mod analysis;
mod inline;
mod mcp;
mod patch;
pub mod powershell;
pub mod programs;
mod scripts;
pub mod shell;
mod tools;

use analysis::Analysis;
pub use scripts::package::is_built_in;
pub use tools::analyse;
