//! What every kind of rule must provide, and the macro that registers the kinds.

use super::branch::Branch;
use super::command::Command;
use super::protect_path::Acts;
use super::read::Misfit;
use super::{BeforeStop, Content, Help, KINDS, Kind, Policy};
use crate::breach::Breach;
use crate::path::Paths;
use crate::{Call, Effects, Refusal, Site};
use serde_json::{Map, Value};

/// A kind of rule. No method has a default, so a new kind does not compile until it has answered each one.
///
/// The type holds the rule's fields. It derives `Clone`, `Debug`, `Default` and `Deserialize`, with
/// `#[serde(default)]` so that a stored rule loads even if a field is missing. Every stored rule is deserialized on
/// every hook call, so costly work such as compiling a pattern belongs in [`Self::judge`].
pub trait RuleKind {
    /// The kind's name, its fields and an example.
    fn help() -> Help
    where
        Self: Sized;

    /// Checks a new rule as a whole, after each field has passed the check that [`Self::help`] gives it.
    fn check(&self) -> Result<(), Refusal>;

    /// Says how a call breaks the rule, if it does.
    fn judge(&self, case: &Case) -> Option<Breach>;

    /// What breaks the rule if it is found in the files or the output after a call.
    fn forbids(&self) -> Forbids<'_>;

    /// What breaks the rule if git has recorded it during a call.
    fn forbids_in_git(&self) -> InGit<'_>;

    fn needs(&self) -> Needs<'_>;

    /// A short phrase for what the rule stops, such as "reading .env".
    fn covers(&self) -> String;

    /// One sentence that tells the model what it can still do after a denial.
    fn remains(&self) -> String;
}

/// A call to be judged, with everything that is known about it.
pub struct Case<'a> {
    pub call: &'a Call<'a>,
    pub effects: &'a Effects,
    pub site: &'a Site<'a>,
    pub passed: Passed<'a>,
}

/// The commands that earlier calls have run with success.
#[derive(Clone, Copy, Default)]
pub struct Passed<'a> {
    /// Those of [`super::Rule::first`] that have succeeded since the last edit.
    pub since_edit: &'a [String],
    /// Those of [`super::Rule::preparations`] that have succeeded in this turn.
    pub in_turn: &'a [String],
}

/// What a rule forbids, in terms of what can be seen after a call. `afterwards.rs` judges each case.
#[derive(Clone, Copy)]
pub enum Forbids<'r> {
    /// The rule can be judged only before a call.
    NothingThatShows,
    AnyChange,
    ChangesOutside(&'r Paths),
    ChangesTo(&'r Paths, Acts),
    /// Changes to these paths, unless [`Needs::preparations`] have succeeded.
    UnpreparedChangesTo(&'r Paths),
    /// With no paths, this covers every file.
    Text {
        pattern: &'r str,
        paths: &'r Paths,
    },
    LackOfText {
        pattern: &'r str,
        paths: &'r Paths,
    },
    NewPackages {
        except: &'r [String],
    },
    OutputFrom(&'r Paths),
}

/// What a rule forbids, in terms of what git records. `recorded.rs` judges each case.
#[derive(Clone, Copy)]
pub enum InGit<'r> {
    Nothing,
    Anything,
    Commands(&'r Command),
    Branches(&'r Branch),
    CommittedFiles(&'r Paths),
    Messages(&'r Content),
}

/// What the caller must do for a rule, besides having it judge each call.
#[derive(Default)]
pub struct Needs<'r> {
    /// Remember which of these commands have succeeded since the last edit.
    pub successes: &'r [String],
    /// Remember which of these commands have succeeded in this turn.
    pub preparations: &'r [String],
    /// Ask this policy about each call.
    pub policy: Option<&'r Policy>,
    /// Tell this of each call that has run, and ask it before the turn ends.
    pub before_stop: Option<&'r BeforeStop>,
    /// Show this the agent's reply before the turn ends.
    pub reply: Option<&'r Content>,
}

/// One registered kind.
pub(super) struct Entry {
    pub help: fn() -> Help,
    pub deserialize: fn(&Map<String, Value>) -> Result<Kind, Misfit>,
}

pub(super) fn find(name: &str) -> Option<&'static Entry> {
    KINDS.iter().find(|entry| (entry.help)().name == name)
}

/// Takes a list of `module::Type`. It declares each module, and defines the enum `Kind` and the list `KINDS`.
macro_rules! register {
    ($($module:ident::$name:ident,)+) => {
        $(mod $module;)+

        #[derive(Clone, Debug)]
        enum Kind {
            $($name($module::$name),)+
            /// A later version stored this rule.
            Unknown,
        }

        impl Kind {
            fn known(&self) -> Option<&dyn RuleKind> {
                match self {
                    $(Self::$name(fields) => Some(fields),)+
                    Self::Unknown => None,
                }
            }
        }

        const KINDS: &[kind::Entry] = &[$(kind::Entry {
            help: <$module::$name as RuleKind>::help,
            deserialize: |raw| serde_path_to_error::deserialize(raw).map(Kind::$name),
        },)+];
    };
}

pub(super) use register;
