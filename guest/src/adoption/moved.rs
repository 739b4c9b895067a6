//! Follows a sentence to another file, as after `git mv CLAUDE.md AGENTS.md`.

use super::{Sentences, find, mark_seen};
use crate::facts::Facts;
use crate::state::{AdoptedFile, Footing, Standings};
use intent_review_tree::InstructionFile;

/// Gives each constraint whose sentence has just left the file `from` to another file that has it,
/// if that file reaches exactly as far.
pub(super) fn follow(
    standing: &mut Standings,
    from: &InstructionFile,
    left: &Sentences,
    facts: &Facts,
) {
    let reach = |file: &InstructionFile| (file.kind, file.folder.clone(), file.paths.clone());
    let source = from.kind.into();
    for at in 0..standing.keeping(source).adopted.len() {
        let adopted = &standing.keeping(source).adopted[at];
        let quote = &adopted.constraint.source_quote;
        if !adopted.is_from(&from.at) || adopted.footing != Footing::Written || left.has(quote) {
            continue;
        }
        // A file that only this worktree has must not take the place of the main worktree's.
        let fits = |file: &InstructionFile| {
            file.at.name != from.at.name
                && (file.at.checkout.is_none() || file.at.checkout == from.at.checkout)
                && reach(file) == reach(from)
                && Sentences::of(&file.blocks).has(quote)
        };
        let Some(to) = find(facts).unwrap_or_default().files.into_iter().find(fits) else {
            continue;
        };
        let is_known = |known: &AdoptedFile| known.file.at.name == to.at.name;
        if !standing.files().any(is_known) {
            mark_seen(standing, &to);
        }
        standing.keeping(source).adopted[at].constraint.source_file = Some(to.at.name);
    }
}
