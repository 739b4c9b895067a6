//! Opens what a call runs: `package.json` scripts, make and just recipes, and shell, Python and Node files.
//!
//! The agent did not write these for this call, so they get more benefit of the doubt than its own command does. Only
//! what is certain to run is recorded, and `sift.rs` then drops what is a normal part of a test or a build. Nothing
//! in a script can make the call too large: at a limit we stop reading, and the call stays opaque.

mod course;
pub mod file;
pub mod just;
mod load;
pub mod make;
pub mod package;
mod sift;

pub use course::{Course, Leap, Runs, Status};

use crate::analyse::Analysis;
use crate::breach::{Entry, Via};
use crate::effects::{Word, quoted};
use std::collections::BTreeMap;
use std::rc::Rc;

/// How deep scripts may run other scripts.
const MAX_DEPTH: usize = 8;
/// How many scripts, targets and recipes one call may start.
const MAX_OPENINGS: usize = 128;
/// How much text all the scripts of one call may expand to.
const MAX_EXPANDED_BYTES: usize = 4 << 20;
/// No script is followed once the call has this many effects.
const MAX_EFFECTS: usize = 10_000;

/// What the analysis of one call remembers about the scripts that it has opened.
#[derive(Default)]
pub struct Scripts {
    /// The disk's answer for each path that was asked about.
    texts: BTreeMap<String, Option<Rc<str>>>,
    pub openings: usize,
    expanded_bytes: usize,
    /// How many of the call's effects came from scripts. They do not count against the call's own limit.
    pub effects: usize,
    /// The folder in which the outermost script started.
    start: Rc<str>,
    /// How the latest script ended.
    pub status: Status,
}

impl Scripts {
    /// Counts bytes against the scripts' own limit, and says whether they are still within their limits.
    pub fn spend(&mut self, bytes: usize, effects: usize) -> bool {
        self.expanded_bytes =
            self.expanded_bytes.saturating_add(bytes).saturating_add(Word::OVERHEAD);
        self.expanded_bytes <= MAX_EXPANDED_BYTES && effects <= MAX_EFFECTS
    }
}

impl Analysis<'_> {
    /// Whether the command being analysed comes from an opened script, and not from the call's own text.
    pub fn in_script(&self) -> bool {
        self.origin.is_in_script()
    }

    /// Notes which line of the innermost script is being analysed.
    pub fn at_line(&mut self, line: usize) {
        if self.origin.via.last().is_some_and(|via| via.line != Some(line))
            && let Some(via) = Rc::make_mut(&mut self.origin.via).last_mut()
        {
            via.line = Some(line);
        }
    }

    /// Whether a script that starts here would be followed. Ask this before asking the disk for it.
    fn may_open(&mut self) -> bool {
        self.refusal.is_none()
            && !self.scope.course.doubtful
            && !self.scope.is_remote()
            && self.origin.via.len() < MAX_DEPTH
            && self.scripts.openings < MAX_OPENINGS
            && self.scripts.spend(0, self.effects.count())
    }

    /// Follows `body` as the script at `path`, in a new process. `None` if it could not be followed to its end.
    fn open(
        &mut self,
        path: &str,
        entry: Option<Entry>,
        body: impl FnOnce(&mut Self),
    ) -> Option<Status> {
        let status = self.child(None, |child| {
            child.scope.start_process();
            child.open_here(path, entry, body).map(|()| child.scope.course.ending())
        });
        self.scripts.status = status.unwrap_or_default();
        status
    }

    /// Like [`Self::open`], but in the current shell, as `source` does.
    fn open_here(
        &mut self,
        path: &str,
        entry: Option<Entry>,
        body: impl FnOnce(&mut Self),
    ) -> Option<()> {
        self.effects.opaque = true;
        let file = self.site.relative(path).unwrap_or_else(|| path.to_owned());
        // A file may call itself with other arguments, so only the limit on depth ends that.
        let is_cycle = entry.is_some()
            && self.origin.via.iter().any(|via| via.file == file && via.entry == entry);
        if is_cycle || !self.may_open() {
            return None;
        }
        self.scripts.openings += 1;
        let (caller, given, before) = (self.origin.clone(), self.given, self.effects.mark());
        if !caller.is_in_script() {
            self.scripts.start = self.scope.cwd.clone();
        }
        Rc::make_mut(&mut self.origin.via).push(Via { file, entry, line: None });
        body(self);
        let finished = self.refusal.take().is_none();
        if !finished {
            self.given = given;
        }
        if caller.is_in_script() {
            self.origin.via = caller.via;
        } else {
            self.sift(before, &caller);
            self.origin = caller;
        }
        finished.then_some(())
    }

    /// Follows one line of a recipe, or a package's script, in a shell of its own.
    fn shell_line(&mut self, text: &str, arguments: &[Word]) -> Status {
        self.child(None, |child| {
            child.scope.start_process();
            child.scope.arguments = [&[Word::new("sh")], arguments].concat().into();
            child.script(text, &Word::unknown());
            child.scope.course.ending()
        })
    }

    /// Follows a line of a make or just recipe. A leading `@` or `+` changes nothing that matters here, and after a
    /// `-` the recipe goes on even if the line fails.
    fn recipe_line(&mut self, text: &str, arguments: &[Word]) -> Status {
        let command = text.trim_start_matches(['@', '+', '-', ' ', '\t']);
        let may_fail = text.strip_suffix(command).is_some_and(|prefix| prefix.contains('-'));
        let given = self.given;
        let status = self.shell_line(command, arguments);
        if may_fail {
            self.given = given;
            return Status::Expected;
        }
        status
    }

    /// Records that a target or recipe ran because another depends on it, so that `make release` can count as
    /// `make test`.
    fn record_dependency(&mut self, program: &str, name: &str) {
        let starter = self.origin.run;
        self.record_run(vec![Word::new(program), Word::new(name)]);
        self.mark_wrapper();
        self.origin.run = starter;
    }
}
