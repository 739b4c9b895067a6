//! The harnesses that intent-review supports. Each has one folder here and one line in the list below.
//!
//! In a harness's folder, `mod.rs` says what the harness is like, `adapter.rs` translates its hook
//! events, and `installer.rs` installs us into it.

pub(crate) mod reading;
mod scratch;
pub(crate) mod transcripts;

pub use scratch::scratch_folders;
pub(crate) use scratch::scratch_folders_from;

use crate::data_dir::home;
use crate::install::Installer;
use crate::protocol::{self, Adapter, Incoming};
use crate::wit::hooks;
use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use intent_review_words::tr;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Declares each folder as a module, and gives [`Host`] a case for the type that it defines.
macro_rules! registry {
    ($($folder:ident::$harness:ident,)*) => {
        $(mod $folder;)*

        /// One of the supported harnesses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Host { $($harness,)* }

        impl Host {
            pub(crate) const ALL: &[Self] = &[$(Self::$harness,)*];

            pub(crate) fn harness(self) -> &'static dyn Harness {
                match self { $(Self::$harness => &$folder::$harness,)* }
            }
        }
    };
}

registry! {
    claude::Claude,
    codex::Codex,
    gemini::Gemini,
    opencode::OpenCode,
    copilot::Copilot,
    pi::Pi,
}

/// Everything that the rest of the program knows about one harness.
pub(crate) trait Harness {
    /// The value of `--host`, which is also the name of the harness's command.
    fn name(&self) -> &'static str;

    /// The name that people know it by, such as "Claude Code".
    fn title(&self) -> &'static str;

    /// An environment variable that the harness sets for the commands that its agent runs.
    fn agent_variable(&self) -> &'static str;

    /// The environment variable that gives those commands the session's id, if there is one.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }

    /// The folders where its agent keeps plans and memory. Writing there is not work on the project.
    fn scratch_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The folders of that kind inside a project, from the folder that the harness was started in.
    fn scratch_in_project(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether its settings make this Markdown file a plan or a memory. This may read files.
    fn has_moved_notes_to(&self, _file: &Path, _start: &Path, _incoming: &Incoming) -> bool {
        false
    }

    /// This is `None` for a harness whose plugin runs the component without `intent-review hook`.
    fn adapter(&self) -> Option<&dyn Adapter>;

    fn installer(&self) -> &dyn Installer;

    /// This is `None` for a harness whose past sessions cannot be read.
    fn transcripts(&self) -> Option<&dyn transcripts::Transcripts> {
        None
    }

    /// The instruction files that it looks for, such as CLAUDE.md.
    fn instructions(&self, start: &reading::Start) -> reading::Reading;
}

/// Every harness, in the order of the list.
pub(crate) fn all() -> impl Iterator<Item = &'static dyn Harness> {
    Host::ALL.iter().map(|host| host.harness())
}

impl Host {
    /// The value of `--host`, which is also the name of the harness's command.
    pub fn name(self) -> &'static str {
        self.harness().name()
    }

    /// The harnesses that send their events to `intent-review hook`.
    pub(crate) fn with_hooks() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|host| host.harness().adapter().is_some())
    }

    /// Reads a `--host` that must name one of [`Host::with_hooks`].
    pub(crate) fn parser_with_hooks() -> impl TypedValueParser<Value = Self> {
        PossibleValuesParser::new(Self::with_hooks().filter_map(|host| host.to_possible_value()))
            .try_map(|name| Self::from_str(&name, false))
    }
}

impl ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).help(self.harness().title()))
    }
}

/// Reads one hook event. An event of an unknown kind becomes `other`, and is not an error.
pub fn parse(host: Host, payload: &[u8]) -> Result<Incoming> {
    let harness = host.harness();
    let adapter =
        harness.adapter().with_context(|| tr!("{} sends no hook events", harness.title()))?;
    let mut incoming = Incoming::read(adapter, payload, |reading| hooks::Harness {
        name: harness.name().to_owned(),
        attended: reading.attended,
        can_ask: reading.can_ask,
        reports_batches: adapter.reports_batches(),
        scratch_folders: scratch_folders(),
        home: home().and_then(|home| home.into_os_string().into_string().ok()),
    })?;
    let places = scratch::for_event(harness, &incoming);
    incoming.event.harness.scratch_folders.extend(places);
    Ok(incoming)
}

/// The reply to input that could not be read. It denies a tool call, and lets any other event go on.
pub fn unreadable(host: Host, payload_prefix: &[u8], cause: &str) -> Option<Value> {
    protocol::unreadable(host.harness().adapter()?, payload_prefix, cause)
}
