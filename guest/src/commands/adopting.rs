//! `intent-review adopt` in a terminal.

use super::{Outcome, Run};
use crate::adoption;
use crate::messages::{Completed, Refusal};

impl Run<'_> {
    pub(super) fn adopt(&self) -> Outcome {
        let found = adoption::find(self.facts).map_err(Refusal::NothingToAdopt)?;
        self.update(None, &|world, _| {
            world.standing.project.is_requested = true;
            Ok(())
        })?;
        let names = found.files.into_iter().map(|file| file.at.name).collect();
        Ok(Completed::AdoptionRequested(names, found.left_out))
    }
}
