//! Works out what a tool call does, and whether that breaks a rule.
//!
//! [`analyse`] reads a call's text and the scripts that it runs, and returns its [`Effects`]. [`Rule::judge`] compares those effects with one
//! rule, and asks the [`Disk`] about files where it must. Neither has side effects.
//!
//! An effect that the text does not show is allowed, because users remove a guard that stops innocent calls. Once the
//! call has run, a [`Judge`] compares what really changed with the same rule.

mod afterwards;
mod analyse;
pub mod breach;
mod call;
mod changed;
mod describe;
mod effects;
mod judge;
mod leave;
mod manifest;
mod path;
mod recorded;
mod refusal;
pub mod rule;
mod text;
mod undoing;
mod wording;

pub use afterwards::{Harm, Judge, Reading};
pub use analyse::analyse;
pub use analyse::shell::{Lone, lone_command};
pub use breach::{Access, Breach, Deed, Target};
pub use call::{Action, Call, Disk, NoDisk, Place, PlaceKind, Site};
pub use changed::ChangedFiles;
pub use effects::{Effects, TooLarge};
pub use judge::success::{proven_at, proves};
pub use leave::Leave;
pub use path::{Casing, PathSet, Paths, Places, Unmatched, composed};
pub use recorded::Recorded;
pub use refusal::{Dud, Flaw, Refusal};
pub use rule::{
    Correction, Example, Expected, Field, Found, Help, Owed, Passed, Policy, Rule, Severity, Unmet,
    kinds, kinds_summary, manual,
};
pub use text::nearest;
pub use undoing::WayBack;
