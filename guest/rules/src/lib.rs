//! What a tool call does, and whether that breaks a rule.
//!
//! [`analyse`] turns a call into its [`Effects`], from its text alone. [`judge`] holds those against one [`Rule`],
//! and asks the [`Disk`] whatever that takes. Both are pure. An effect that cannot be seen passes: a guard that
//! stops innocent calls gets removed.

mod analyse;
mod call;
mod compat;
mod describe;
mod effects;
mod judge;
mod manifest;
mod path;
mod rule;
mod text;

pub use analyse::analyse;
pub use analyse::shell::{Lone, lone_command};
pub use call::{Action, Call, Disk, NoDisk, Place, PlaceKind, Site};
pub use compat::Table;
pub use effects::{Effects, TooLarge};
pub use judge::{Breach, judge, proves, tampering};
pub use path::PathSet;
pub use path::composed;
pub use rule::{Effect, Rule};
