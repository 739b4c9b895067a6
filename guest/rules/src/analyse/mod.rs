//! Works out a tool call's effects from its text, without running it or asking about the disk.
//!
//! The modules here call each other, because a shell runs programs and a program may run a shell.

mod analysis;
mod inline;
mod patch;
pub mod powershell;
pub mod programs;
pub mod shell;
mod tools;

use analysis::Analysis;
pub use tools::analyse;
