//! What a tool call does, and whether that breaks a rule.
//!
//! [`analyse`] turns a call into its [`Effects`], from its text alone. [`judge`] holds those against one [`Rule`],
//! and asks the [`Disk`] whatever that takes. Both are pure. An effect that cannot be seen passes: a guard that
//! stops innocent calls gets removed.

mod analysis;
mod call;
mod effects;
mod glob;
mod inline;
mod judge;
mod manifest;
mod patch;
mod path;
mod pathset;
mod programs;
mod rule;
mod shell;
mod table;
mod tools;
mod word;

pub use call::{Action, Call, Disk, NoDisk, Place, PlaceKind, Site};
pub use effects::{Effects, TooLarge};
pub use judge::{Breach, judge, proves, tampering};
pub use path::composed;
pub use pathset::PathSet;
pub use rule::{Effect, Rule};
pub use shell::{Lone, lone_command};
pub use table::Table;
pub use tools::analyse;
