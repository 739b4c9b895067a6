//! Decides which effects of an opened script are worth judging before it runs.
//!
//! Tests and builds load secrets, install tools, tidy the sources and make throwaway repositories. None of that is
//! what a user means to forbid, and what it really changes can be seen afterwards.

use crate::analyse::Analysis;
use crate::analyse::programs::{Args, git};
use crate::breach::Via;
use crate::effects::{Access, CACHES, Fact, Mark, Origin, Touch, Word};
use crate::path;
use crate::text::UNKNOWN;
use std::collections::BTreeSet;

/// The programs that show a file to whoever ran the script.
const PRINTERS: &[&str] = &["cat", "head", "tail"];
/// The git and forge subcommands that change history. Others, such as `git submodule update`, only prepare a build.
const CHANGES_HISTORY: &[&str] =
    &["commit", "push", "tag", "merge", "rebase", "pull", "cherry-pick", "revert", "am"];
/// A script with one of these words in its name is run in order to rewrite files.
const REWRITES: &[&str] = &["format", "fmt", "fix", "pretty", "prettier", "prettify", "tidy"];

impl Analysis<'_> {
    /// Goes over the effects since `before`, which all come from the script that `caller` started.
    pub(super) fn sift(&mut self, before: Mark, caller: &Origin) {
        let rewrites = self.origin.via.first().is_some_and(|via| is_for_rewriting(via, caller));
        let effects = &mut self.effects;
        let mut printing = BTreeSet::new();
        // The whole script is one step of the call, so that what it writes does not cancel what it proves.
        for run in effects.runs.iter_mut().skip(before.runs) {
            if PRINTERS.contains(&run.program.as_str()) {
                printing.insert(run.origin.step);
            }
            // The hook carries out only those of our commands that the agent typed, so this is not one of them.
            run.wrapper |= run.program == "intent-review";
            run.origin.step = caller.step;
        }
        for note in effects.notes.iter_mut().skip(before.notes) {
            note.origin.step = caller.step;
        }
        for mut touch in effects.touches.split_off(before.touches) {
            let matters = match touch.access {
                Access::Read => printing.contains(&touch.origin.step),
                _ if touch.is_reformatting() => rewrites,
                _ => names_its_files(&touch, [self.site.root, &self.scripts.start]),
            };
            if matters {
                (touch.change, touch.origin.step) = (None, caller.step);
                effects.touches.push(touch);
            }
        }
        self.scripts.effects += effects.count().saturating_sub(before.count());
    }

    /// Drops what scripts have read since `before`, because their output does not reach the agent.
    pub fn hide_reads(&mut self, before: Mark) {
        if self.scripts.openings == 0 {
            return;
        }
        let touches = &mut self.effects.touches;
        let mut later = touches.split_off(before.touches.min(touches.len()));
        later.retain(|touch| touch.access != Access::Read || !touch.origin.is_in_script());
        touches.append(&mut later);
    }

    /// Whether the latest run in a script does this only to prepare its work.
    pub fn is_preparation(&self, fact: &Fact) -> bool {
        let changes_history = || {
            let words = self.effects.runs.last().map_or(&[][..], |run| &run.words);
            words.iter().any(|word| CHANGES_HISTORY.contains(&word.text.as_str()))
        };
        self.in_script()
            && match fact {
                Fact::Repository { .. } => !changes_history(),
                Fact::Act(_) => true,
                Fact::Package { .. } | Fact::Message(_) => false,
            }
    }

    /// Whether a script runs git or intent-review in a folder that may be a test's fixture. A push counts wherever it
    /// starts, because it leaves that folder.
    pub fn is_rehearsal(&self, program: &str, arguments: &[Word]) -> bool {
        let is_local_script = self.in_script() && !self.scope.is_remote();
        if !is_local_script || !matches!(program, "git" | "intent-review") {
            return false;
        }
        let (options, rest) = Args::leading(arguments, git::GLOBAL);
        let folder = self.absolute(options.value(&["-C"]).map_or(".", |folder| &folder.text));
        let is_fixture = folder.is_none_or(|folder| {
            let start = &self.scripts.start;
            let is_near_start =
                path::within(start, &folder).is_some() || path::within(&folder, start).is_some();
            folder.contains(UNKNOWN) || (self.site.is_scratch(&folder) && !is_near_start)
        });
        let subcommand = rest.first().map_or("", |word| word.text.as_str());
        is_fixture && !matches!(subcommand, "push" | "rev-parse")
    }
}

/// Whether we know which files a change reaches. A sweep of a whole folder in `homes`, as by `git clean` or `find`,
/// is a clean-up that usually takes only litter, and we cannot tell which names a written glob stands for.
fn names_its_files(touch: &Touch, homes: [&str; 2]) -> bool {
    let (files, path) = (&touch.files, touch.files.path());
    let is_sweep = files.glob.rest.as_str().contains("**")
        || homes.iter().any(|home| path::within(path.as_str(), home).is_some());
    let is_written_glob = files.is_wild() && touch.access == Access::Write;
    files.is_known() && !is_sweep && !is_written_glob && !CACHES.contains(&path.name())
}

/// Whether the agent asked for files to be rewritten, as with `make fmt`. `make test` may run the same formatter, but
/// it then usually finds nothing to change.
fn is_for_rewriting(script: &Via, caller: &Origin) -> bool {
    let name = script.entry.as_ref().map_or(&*caller.part, |entry| entry.name());
    name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| REWRITES.contains(&word))
        || caller.part.split(' ').any(|word| matches!(word, "--fix" | "--write"))
}
