//! Recognises the parts of a call that would only undo a breach, such as `git restore docs/conf.py`.

use crate::analyse::programs::sorted;
use crate::effects::{Access, Fact, Run, Touch};
use crate::{Effects, Site};

/// A way to put one file back as it was before a breach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayBack {
    /// There was no such file.
    Remove,
    /// It was as git has it, so checking it out loses nobody's work.
    CheckOut,
}

impl Effects {
    /// The effects without those that only undo a breach. `way_back` is given a path from the project's root.
    pub fn without_undoing(&self, site: &Site, way_back: &dyn Fn(&str) -> Option<WayBack>) -> Self {
        let checks_out =
            |step| self.runs.iter().any(|run| run.origin.step == step && checks_out(run));
        let undoes = |touch: &Touch| {
            let path =
                site.relative(touch.files.path().as_str()).filter(|_| !touch.files.is_wild());
            match path.and_then(|path| way_back(&path)) {
                Some(WayBack::Remove) => touch.access == Access::Remove,
                Some(WayBack::CheckOut) => {
                    touch.access == Access::Write && checks_out(touch.origin.step)
                }
                None => false,
            }
        };
        // `git checkout HEAD file` is also taken to write a file named HEAD, if there is one.
        let only_undoes = |step| {
            let mut own = self
                .changes()
                .filter(|touch| touch.origin.step == step && !touch.if_present)
                .peekable();
            own.peek().is_some() && own.all(undoes)
        };
        let mut rest = self.clone();
        rest.touches.retain(|touch| !undoes(touch));
        rest.notes.retain(|note| {
            !matches!(note.fact, Fact::Repository { .. }) || !only_undoes(note.origin.step)
        });
        rest
    }
}

/// Whether the run takes files from git's index or from its latest commit.
fn checks_out(run: &Run) -> bool {
    let args =
        run.words.get(1..).filter(|_| run.program == "git").and_then(|words| sorted("git", words));
    args.is_some_and(|args| match args.operand(0) {
        "restore" => args.value(&["-s", "--source"]).is_none_or(|source| source.text == "HEAD"),
        "checkout" => {
            let names_no_commit =
                args.before_dashes.map_or(args.operands.len() == 2, |before| before == 1);
            names_no_commit || args.operand(1) == "HEAD"
        }
        _ => false,
    })
}
