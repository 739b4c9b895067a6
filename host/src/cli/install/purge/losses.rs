//! What a purge destroys for good, which the user is told before anything is deleted.

use crate::cli::context::Context;
use crate::install::Scope;
use crate::install::setup::Console;
use crate::path::RealPath;
use crate::policy::Policy;
use crate::tree::kept;
use crate::{DataDir, private, roots};
use intent_review_words::{phrase, tr};

const MOST_SHOWN: usize = 20;

pub(super) struct Losses {
    /// The projects that have stored state.
    projects: Vec<String>,
    has_data: bool,
    /// The user's own files, which may exist nowhere else.
    only_copies: Vec<String>,
    live_sessions: Vec<String>,
}

impl Losses {
    pub fn of(data: &DataDir, projects: &[RealPath], scope: Scope) -> Self {
        let stored = || projects.iter().filter(|root| roots::has_state(root));
        let has_data = scope == Scope::User && data.path().exists();
        Self {
            projects: stored().map(|root| root.display().to_string()).collect(),
            has_data,
            only_copies: if has_data { only_copies(data) } else { Vec::new() },
            // Asking the component would make a data directory where there is none.
            live_sessions: stored().filter(|_| data.path().exists()).flat_map(live_in).collect(),
        }
    }

    pub fn are_any(&self) -> bool {
        self.has_data || !self.projects.is_empty()
    }

    pub fn has_only_copies(&self) -> bool {
        !self.only_copies.is_empty()
    }

    pub fn tell(&self, console: &dyn Console) {
        let list = |title: &str, rows: &[String]| {
            if rows.is_empty() {
                return;
            }
            console.say(title);
            rows.iter().take(MOST_SHOWN).for_each(|row| console.say(&format!("  {row}")));
            if let more @ 1.. = rows.len().saturating_sub(MOST_SHOWN) {
                console.say(&tr!("  and {more} more"));
            }
        };
        if self.has_data {
            console.say(phrase!("This deletes the installed program, your key, and the snapshots of your projects' files."));
        }
        list(
            phrase!(
                "This deletes the stored messages, tasks, and every constraint that is not in a config.toml, in:"
            ),
            &self.projects,
        );
        list(
            phrase!("This deletes these files of yours, which may exist nowhere else:"),
            &self.only_copies,
        );
        list(
            phrase!(
                "These sessions seem to be running. Close them first, or they may report failed hooks until you do:"
            ),
            &self.live_sessions,
        );
    }
}

fn only_copies(data: &DataDir) -> Vec<String> {
    let displaced = kept::displaced_files(data).into_iter();
    let mut found: Vec<_> = displaced
        .map(|file| tr!("{}, which `restore` took out of a project", file.display()))
        .collect();
    for (file, copy) in kept::earlier_versions(data) {
        found.push(tr!("{}, an earlier version of {}", copy.display(), file.display()));
    }
    let copies = data.folder("copies");
    if !private::newest_first(&copies).is_empty() {
        found.push(tr!("{}, with earlier versions of protected files", copies.display()));
    }
    for Policy { name, .. } in Policy::all(data) {
        found
            .push(tr!("{}, a policy that you added", data.folder("policies").join(name).display()));
    }
    found
}

fn live_in(root: &RealPath) -> Vec<String> {
    let status = Context::at(root.clone()).and_then(|context| context.status());
    let live = status.into_iter().flat_map(|status| status.sessions).filter(|session| session.live);
    live.map(|session| tr!("{} session {} in {}", session.harness, session.tag, root.display()))
        .collect()
}
