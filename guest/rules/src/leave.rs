//! Takes the parts that the user has allowed out of a call, so that the rest of it can be judged.

use crate::effects::{Fact, Origin, Run};
use crate::judge::{command, paths};
use crate::path::{Paths, Pattern, Unmatched};
use crate::rule::{Forbids, InGit, Rule};
use crate::{Effects, Refusal, Site};
use intent_review_tree::MoveKind;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// Which commands and paths the user has allowed. With neither, they have allowed everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Leave {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    #[serde(skip_serializing_if = "Paths::is_empty")]
    pub paths: Paths,
}

impl Leave {
    /// Refuses an entry that could allow nothing, just as a rule's would be refused.
    pub fn check(&self) -> Result<(), Refusal> {
        if !self.commands.is_empty() {
            Rule::parse(&json!({"kind": "command", "commands": self.commands}))?
                .dud()
                .map_or(Ok(()), Err)?;
        }
        if !self.paths.is_empty() {
            Rule::parse(&json!({"kind": "no-read", "paths": self.paths}))?;
        }
        Ok(())
    }

    pub fn is_whole(&self) -> bool {
        self.commands.is_empty() && self.paths.is_empty()
    }

    /// Whether it can lift any part of the rule. Only a whole one lifts a rule on tools or on the end of a turn, or
    /// a policy.
    pub fn bears_on(&self, rule: &Rule) -> bool {
        let is_on_effects =
            !rule.is_on_tools() && !rule.is_judged_at_stop() && rule.policy().is_none();
        let is_on_files = !matches!(rule.forbids(), Forbids::NothingThatShows)
            || matches!(rule.forbids_in_git(), InGit::CommittedFiles(_));
        self.is_whole() || is_on_effects && (is_on_files || !self.commands.is_empty())
    }

    /// Whether it covers a command line such as `git push origin main`.
    pub fn covers_line(&self, line: &str) -> bool {
        self.is_whole() || command::begins_with_one_of(line, &self.commands)
    }

    pub fn is_used_by(&self, effects: &Effects) -> bool {
        !command::matching(&self.commands, effects).is_empty()
    }

    /// Whether it covers whatever the call turns out to do to files, because the call runs one of its commands. An
    /// allowed `git commit` does not vouch for a script that runs beside it, but an allowed script cannot be told
    /// from another.
    pub fn covers_work_of(&self, effects: &Effects) -> bool {
        let runs =
            || effects.runs.iter().zip(command::with_what_they_start(&self.commands, effects));
        let has_script =
            |allowed| runs().any(|(run, it)| it == allowed && run.opaque && run.program != "git");
        self.is_whole() || self.is_used_by(effects) && (has_script(true) || !has_script(false))
    }

    /// Whether the call runs one of its commands that could have made this kind of move in git.
    pub fn covers_move_in(&self, kind: MoveKind, effects: &Effects) -> bool {
        let verbs: &[&str] = match kind {
            MoveKind::Commit | MoveKind::Amend => {
                &["commit", "merge", "pull", "rebase", "cherry-pick", "revert", "am"]
            }
            MoveKind::Revert => &["revert"],
            MoveKind::Reset => &["reset", "stash", "merge", "rebase"],
            MoveKind::Checkout => &["checkout", "switch", "rebase", "stash"],
            MoveKind::Merge | MoveKind::Pull | MoveKind::Rebase => &["merge", "pull", "rebase"],
            MoveKind::CherryPick => &["cherry-pick"],
            MoveKind::Push | MoveKind::ForcePush => &["push"],
        };
        let could_make_it = |(run, _): &(&Run, _)| {
            run.program != "git" || run.words.iter().any(|word| verbs.contains(&word.text.as_str()))
        };
        self.is_whole() || command::matching(&self.commands, effects).iter().any(could_make_it)
    }

    /// Its paths that match nothing, and are close to a name that does. Others may be meant for new files.
    pub fn misspelt_paths(&self, site: &Site) -> Vec<Unmatched> {
        let unmatched = self.paths.written().iter().filter_map(|path| Unmatched::find(path, site));
        unmatched.filter(|path| path.nearest.is_some()).collect()
    }

    /// One file for each of its paths.
    pub fn sample_files(&self, site: &Site) -> Vec<String> {
        let patterns = self
            .paths
            .written()
            .iter()
            .map(|written| Pattern::new(&crate::path::project_relative(written, site)));
        let files = patterns
            .filter(|pattern| !pattern.negated && !pattern.folders_only)
            .filter_map(|pattern| pattern.as_path());
        files.map(|path| path.as_str().to_owned()).collect()
    }
}

impl Effects {
    /// The effects without those that `leave` covers.
    pub fn without(&self, leave: &Leave, site: &Site) -> Self {
        let mut rest = self.without_running(&leave.commands);
        let is_covered = |origin: &Origin| rest.is_allowed(origin);
        let within =
            |touch| !leave.paths.is_empty() && paths::lies_within(&leave.paths, touch, site);
        let touches = self
            .touches
            .iter()
            .filter(|touch| !is_covered(&touch.origin) && !within(touch))
            .cloned()
            .collect();
        let notes = self.notes.iter().filter(|note| !is_covered(&note.origin)).cloned().collect();
        (rest.touches, rest.notes) = (touches, notes);
        if !leave.paths.is_empty() {
            rest.committable.push(leave.paths.clone());
        }
        rest
    }

    /// The effects with these commands allowed to run, and to change the repository. What they do to files, and the
    /// text that they send, is still there to be judged.
    pub fn without_running(&self, commands: &[String]) -> Self {
        let mut commands = commands.to_vec();
        // Nothing can be committed unless it can be staged.
        if commands.iter().any(|line| command::begins_with_one_of(line, &["git commit".to_owned()]))
        {
            commands.push("git add".to_owned());
        }
        let mut rest = self.clone();
        for (run, is_allowed) in
            rest.runs.iter_mut().zip(command::with_what_they_start(&commands, self))
        {
            run.allowed |= is_allowed;
        }
        let notes = self.notes.iter().filter(|note| {
            !(matches!(note.fact, Fact::Repository { .. }) && rest.is_allowed(&note.origin))
        });
        rest.notes = notes.cloned().collect();
        rest
    }

    /// Whether an allowed run has this effect, or has it through one of its redirects.
    fn is_allowed(&self, origin: &Origin) -> bool {
        let own = || self.runs.get(self.runs.partition_point(|run| run.origin.step < origin.step));
        let is_redirect = || {
            !origin.is_in_script()
                && own().is_some_and(|run| run.origin.step == origin.step && run.allowed)
        };
        self.lineage(origin.run).any(|run| run.allowed) || is_redirect()
    }
}
