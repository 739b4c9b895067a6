//! The safety net: notices when a protected file changes in a way that analysis could not see.
//!
//! Fingerprints are compared around calls. A change while a call with unseen effects is running is
//! the agent's, and is reported. Any other is the user's, and becomes the version to keep.

use super::call::runs_on;
use super::survey::{MAX_FILES, Survey};
use super::{Step, enforce};
use crate::facts::{Facts, MAX_ENTRIES};
use crate::state::{DAY, WatchedFile};
use crate::text::{excerpt, short_digest};
use crate::wit::types::{Action, Call, Fact, Need};
use intent_review_rules::{self as rules, Effects};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Ends the name of a running call that outlasts its return.
const BACKGROUND: &str = ".background";

/// Whose a change is.
#[derive(Clone, Copy)]
pub(super) enum Blame<'a> {
    Nobody,
    /// The agent's if one of its calls is running.
    Running,
    /// This call has ended. The paths are those that it was seen, and allowed, to change.
    After {
        call: &'a Call,
        unseen_effects: bool,
        allowed: &'a [String],
    },
}

fn has_unseen_effects(call: &Call, effects: &Effects) -> bool {
    matches!(call.action, Action::Shell(_) | Action::Other(_)) && !effects.only_reads()
}

impl Step<'_> {
    fn agent_prefix(&self) -> String {
        self.event.agent.as_ref().map_or("main.".to_owned(), |agent| short_digest(&[agent]) + ".")
    }

    fn running_name(&self, call: &Call) -> String {
        self.agent_prefix()
            + &call.id.as_ref().map_or_else(|| enforce::call_digest(call), |id| short_digest(&[id]))
    }

    pub(super) fn mark_running(&mut self, call: &Call, effects: &Effects) {
        let watch = &self.world.session.watch;
        if has_unseen_effects(call, effects)
            && !(watch.files.is_empty() && watch.folders.is_empty())
        {
            let name =
                self.running_name(call) + if runs_on(call, effects) { BACKGROUND } else { "" };
            self.world.running.push(name);
        }
    }

    pub(super) fn watch_after(&mut self, call: &Call, effects: &Effects) {
        if effects.only_reads() && self.world.running.is_empty() {
            return;
        }
        let (site, seen) = (self.site(), enforce::to_rules(call));
        let protections =
            || self.world.session.rules().filter(|rule| rule.kind() == "protect-path");
        // A call that visibly breaks the rule has run, so the user approved it, or only wanted a warning.
        let mut allowed = Vec::new();
        if protections().any(|rule| rules::judge(rule, &seen, effects, &site, &[]).is_some()) {
            let paths = effects.writes().into_iter().map(|(path, _)| path).chain(effects.removes());
            allowed
                .extend(paths.map(|path| site.disk.locate(&path).map_or(path, |place| place.real)));
        }
        self.watch(Blame::After {
            call,
            unseen_effects: has_unseen_effects(call, effects),
            allowed: &allowed,
        });
        let name = self.running_name(call);
        let began_in_foreground = self.world.running.contains(&name);
        self.world.running.retain(|running| *running != name);
        if began_in_foreground && runs_on(call, effects) {
            self.mark_running(call, effects);
        }
    }

    /// Ends this agent's calls that never reported back, and `at_stop` those in the background too.
    /// Returns whether a protected file was found changed.
    pub(super) fn settle_calls(&mut self, at_stop: bool) -> bool {
        let prefix = self.agent_prefix();
        let is_over =
            |name: &String| name.starts_with(&prefix) && (at_stop || !name.ends_with(BACKGROUND));
        let damage =
            (at_stop || self.world.running.iter().any(is_over)) && self.watch(Blame::Running);
        self.world.running.retain(|name| !is_over(name));
        damage
    }

    /// Compares the protected files with what is known of them. Returns whether it reported a change.
    pub(super) fn watch(&mut self, blame: Blame) -> bool {
        let session = &self.world.session;
        let known = &session.watch;
        let protects = session.rules().any(|rule| rule.kind() == "protect-path");
        if !protects && known.files.iter().all(|file| file.changed) && known.folders.is_empty() {
            return false;
        }
        let paths = known
            .files
            .iter()
            .map(|file| &file.path)
            .chain(known.folders.iter().map(|(path, _)| path));
        let Some(current) = fingerprints(self.facts, paths) else { return false };
        let (of_files, of_folders) = current.split_at(known.files.len());
        // Once a day the copies are kept anew, so that the host does not let them expire.
        let renew = self.now.abs_diff(known.surveyed) > DAY;
        let same_rules = known.revision == session.revision && !renew;
        let same_folders = known.folders.iter().map(|(_, print)| print).eq(of_folders);
        if same_rules
            && same_folders
            && known.files.iter().map(|file| &file.fingerprint).eq(of_files)
        {
            return false;
        }

        let found = if same_rules && same_folders {
            Survey::as_known(session)
        } else {
            Survey::new(session, self.facts)
        };
        if !self.facts.complete() {
            return false;
        }
        let Some(current) = fingerprints(self.facts, found.files.iter().chain(&found.folders))
        else {
            return false;
        };
        let watch = &mut self.world.session.watch;
        let mut before = std::mem::take(&mut watch.files);
        let mut reports = Vec::new();
        for (path, &fingerprint) in found.files.iter().zip(current) {
            let known =
                before.iter().position(|file| file.path == *path).map(|index| before.remove(index));
            // Under a new rule, or where we do not look for new files, one that turns up was there before.
            let appeared = same_rules
                && self
                    .world
                    .session
                    .watch
                    .folders
                    .iter()
                    .any(|(folder, _)| is_within(path, folder));
            let suspect = (known.is_some() || appeared) && self.is_suspect(blame, path);
            let mut file = known
                .unwrap_or_else(|| WatchedFile { path: path.clone(), ..WatchedFile::default() });
            if file.fingerprint != fingerprint || renew && !file.changed {
                let visibly = matches!(blame, Blame::After { allowed, .. } if !allowed.is_empty());
                reports.extend(self.update(&mut file, fingerprint, suspect, visibly));
            }
            if file.fingerprint != 0 || file.changed || file.earlier.is_some() {
                self.world.session.watch.files.push(file);
            }
        }
        if found.incomplete && !same_rules {
            let limits = format!(
                "{MAX_FILES} protected files, among the first {MAX_ENTRIES} entries of a folder"
            );
            self.warn_once(format!("copies are kept of at most {limits}. Past that, rules still apply, but a script's changes go unnoticed"));
        }
        let revision = self.world.session.revision;
        let watch = &mut self.world.session.watch;
        // A changed file can be restored even after its rule has gone.
        watch.files.extend(before.into_iter().filter(|file| file.changed));
        watch.folders = found
            .folders
            .into_iter()
            .zip(current.iter().skip(found.files.len()).copied())
            .collect();
        (watch.revision, watch.surveyed) =
            (revision, if renew { self.now } else { watch.surveyed });
        self.report(&reports, blame)
    }

    fn is_suspect(&self, blame: Blame, path: &str) -> bool {
        let running = !self.world.running.is_empty();
        match blame {
            Blame::Nobody => false,
            Blame::Running => running,
            Blame::After { unseen_effects, allowed, .. } => {
                let path = self.facts.absolute(path);
                // A glob stands for whatever lies in the folder before it.
                let covers = |allowed: &String| match allowed.split_once(['*', '?', '[']) {
                    Some((start, _)) => path.starts_with(start),
                    None => is_within(&path, allowed),
                };
                (unseen_effects || running) && !allowed.iter().any(covers)
            }
        }
    }

    /// Takes in a file's new fingerprint. Returns what to report, if anything.
    fn update(
        &mut self,
        file: &mut WatchedFile,
        fingerprint: u64,
        suspect: bool,
        by_agent: bool,
    ) -> Option<String> {
        let previous = std::mem::replace(&mut file.fingerprint, fingerprint);
        let path = excerpt(&file.path, 300);
        let copy = match (fingerprint != 0).then(|| keep_copy(self.facts, &file.path, fingerprint))
        {
            Some(Err(cause)) if !cause.is_empty() => {
                self.warn_once(format!("no copy of {path} is kept, so `intent-review restore` cannot bring it back: {cause}"));
                None
            }
            copy => copy.and_then(Result::ok),
        };
        if copy == file.kept
            && (copy.is_some() || fingerprint == 0 && file.changed || fingerprint == previous)
        {
            file.changed = false;
            return None;
        }
        if !suspect || fingerprint == previous {
            let superseded = std::mem::replace(&mut file.kept, copy);
            file.earlier = superseded.filter(|_| file.changed || by_agent);
            file.changed = false;
            return None;
        }
        file.changed = true;
        Some(match (&file.kept, previous, fingerprint) {
            (Some(_), _, 0) => format!(
                "{path} was deleted; `intent-review restore {}` brings it back",
                shell_word(&path)
            ),
            (Some(_), ..) => format!(
                "{path} was changed; `intent-review restore {}` brings the original back",
                shell_word(&path)
            ),
            (None, 0, _) => format!("{path} was created"),
            (None, ..) => format!("{path} was touched, and there is no copy of it"),
        })
    }

    fn warn_once(&mut self, line: String) {
        if !self.world.session.was_warned(&line) {
            self.world.session.warn(self.now, line);
        }
    }

    fn report(&mut self, reports: &[String], blame: Blame) -> bool {
        let Some(first) = reports.first() else { return false };
        let when = match blame {
            Blame::After { call, unseen_effects: true, .. } => {
                format!("during `{}`", enforce::summary(call))
            }
            _ => "while a call of the agent's was running".to_owned(),
        };
        let mut lines: Vec<String> = reports
            .iter()
            .take(10)
            .map(|report| format!("{when}, protected file {report}"))
            .collect();
        if reports.len() > lines.len() {
            lines.push(format!(
                "{} more were changed; see `intent-review status`",
                reports.len() - lines.len()
            ));
        }
        self.alert = Some(format!("Protected file {first}"));
        self.note(&format!(
            "This goes against the user's constraint:\n{}\nDo not repeat it or try to undo it. Tell the user, who alone can restore a file.",
            lines.join("\n")
        ));
        for line in lines {
            self.tell("changed", line);
        }
        true
    }
}

fn fingerprints<'a, 'p>(
    facts: &Facts<'a>,
    paths: impl Iterator<Item = &'p String>,
) -> Option<&'a [u64]> {
    let paths: Vec<String> = paths.map(|path| facts.absolute(path)).collect();
    if paths.is_empty() {
        return Some(&[]);
    }
    let (mut key, count) = (DefaultHasher::new(), paths.len());
    paths.hash(&mut key);
    match facts.ask(format!("fingerprints {}", key.finish()), || Need::Fingerprints(paths))? {
        Fact::Fingerprints(prints) if prints.len() == count => Some(prints),
        _ => None,
    }
}

/// The copy's digest. The error is the cause, or empty where the host keeps no copies at all.
pub fn keep_copy(facts: &Facts, path: &str, fingerprint: u64) -> Result<String, String> {
    match facts.ask(format!("copy {fingerprint} {path}"), || Need::KeepCopy(facts.absolute(path))) {
        Some(Fact::Text(digest)) => Ok(digest.clone()),
        Some(Fact::Failed(cause)) => Err(cause.clone()),
        _ => Err(String::new()),
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The text as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
