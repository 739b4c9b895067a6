//! Changes the layer that keeps a standing constraint or a duty: a TOML file, or a signed record.

use super::{Outcome, Run};
use crate::input::parse_global;
use crate::messages::{Completed, Fault, Mistake, Refusal};
use crate::state::{Config, Source, Standing};
use crate::store::shelves;
use crate::store::trust::{self, Trust};
use intent_review_rules::Disk;
use intent_review_tree::{Held, Home, Shelf};

/// One change to what has this id or name, for either kind of layer.
pub(super) struct Amendment<'a> {
    pub name: &'a str,
    pub in_file: &'a dyn Fn(&str) -> Result<String, Mistake>,
    pub in_record: &'a dyn Fn(&mut Standing) -> Outcome<()>,
}

impl Run<'_> {
    /// It may ask questions, so it must come before anything else that a command saves.
    pub(super) fn amend(&self, source: Source, amendment: &Amendment) -> Outcome<()> {
        let kept = self.load(None)?.origin.layers.kept;
        self.settled()?;
        match source {
            Source::Project => {
                let change =
                    |text: &str| Ok((amendment.in_file)(text).map_err(Fault::ConfigIsWrong)?);
                let trust = Trust::new(self.folder, self.facts.situation, &kept);
                trust.edit(&|old, new| self.share_trust(old, new), change).map(drop)
            }
            Source::MainWorktree => Err(Refusal::InMainWorktree {
                name: amendment.name.to_owned(),
                root: kept.shelved.main.map(|main| main.root).unwrap_or_default(),
            }),
            Source::Local | Source::Adopted | Source::UserWide => {
                self.update(None, &|world, _| (amendment.in_record)(world.standing.keeping(source)))
            }
            Source::Global => {
                let (held, path) = (&kept.shelved.global, &kept.shelved.global_path);
                let wrong = |mistake| Fault::GlobalIsWrong { path: path.clone(), mistake };
                let old = if let Held::Text(text) = held { text.as_str() } else { "" };
                let new = (amendment.in_file)(old).map_err(wrong)?;
                let Config { pinned, duties, .. } = parse_global(&new).map_err(wrong)?;
                shelves::write(self.facts, Shelf::Global, held, new)?;
                kept.keep_global(self.facts, pinned, duties);
                self.settled()
            }
        }
    }

    /// Lets the repository's other worktrees know that this version is trusted.
    pub(super) fn share_trust(&self, old: Option<&Config>, new: &Config) -> Outcome<()> {
        self.update(None, &|world, _| {
            if world.standing.is_shared {
                trust::remember(&mut world.standing.project.trusted, old, new);
            }
            Ok(())
        })
    }

    /// Whether this layer would be the home folder's, which no project looks at.
    pub(super) fn is_in_home(&self, source: Source) -> bool {
        let home = || self.facts.locate(&self.facts.query(&Home {}).given()??);
        !source.is_everywhere()
            && home().is_some_and(|it| it.real == self.facts.situation.project_root)
    }
}

pub(super) fn warned_if(is_in_home: bool, completed: Completed) -> Completed {
    if is_in_home { Completed::InHome(Box::new(completed)) } else { completed }
}
