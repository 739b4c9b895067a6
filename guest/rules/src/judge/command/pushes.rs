//! Spells out where a plain `git push` goes, so that a rule on `git push origin main` stops it on that branch.

use crate::analyse::programs::git::Subcommand;
use crate::effects::Word;
use crate::judge::branches::{self, Step};
use crate::{Effects, Site};

/// The effects with a remote and a branch added to each push. `None` if `texts` name no branch, or nothing is pushed.
pub fn spelled_out(texts: &[String], effects: &Effects, site: &Site) -> Option<Effects> {
    let branch_in = |text: &String| {
        let mut operands = text.split_whitespace().filter(|word| !word.starts_with('-'));
        (operands.next()? == "git" && operands.next()? == "push")
            .then(|| operands.nth(1))?
            .map(Word::new)
    };
    let named: Vec<Word> = texts.iter().filter_map(branch_in).collect();
    let is_push = |run| Subcommand::of(run).is_some_and(|git| git.name == "push");
    if named.is_empty() || !effects.runs.iter().any(is_push) {
        return None;
    }
    let mut spelled = effects.clone();
    for (at, step) in branches::steps(effects, site) {
        let branches = match step {
            Step::Push(branch) => vec![Word::new(branch)],
            Step::PushAll => named.clone(),
            _ => continue,
        };
        let run = spelled.runs.get_mut(at)?;
        if Subcommand::of(run)?.args.operands.is_empty() {
            run.words.push(Word::new("origin"));
        }
        run.words.extend(branches);
    }
    Some(spelled)
}
