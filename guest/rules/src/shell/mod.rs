//! Shell scripts.

mod limits;
mod lone;
mod quotes;

pub use lone::{Lone, lone_command};
