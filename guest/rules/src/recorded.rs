//! The second judgement of git: whether a commit, push or change of branch that git has recorded breaks a rule.

use crate::analyse::programs::git::Subcommand;
use crate::effects::{Extent, Message, Run, Venue};
use crate::judge::branches::{Step, is_upstream};
use crate::judge::command;
use crate::judge::search::Search;
use crate::rule::{InGit, Rule};
use crate::{Deed, Effects, Site};
use intent_review_tree::{Commit, Move, MoveKind};

/// Git's subcommands that leave a trace in the log of HEAD.
const MOVING_HEAD: &[&str] =
    &["commit", "revert", "reset", "checkout", "switch", "merge", "pull", "rebase", "cherry-pick"];

/// Git writes the messages that start like this by itself.
const GITS_OWN_MESSAGES: &[&str] = &["fixup! ", "squash! ", "amend! "];

/// A move that breaks a rule.
pub struct Recorded {
    /// The git command that the move stands for.
    pub command: String,
    /// What is wrong with it, unless that is the command itself.
    pub deed: Option<Deed>,
}

impl Rule {
    /// Whether the log of HEAD, and whether pushes, must be watched for this rule.
    pub(crate) fn watches_in_git(&self) -> (bool, bool) {
        match self.forbids_in_git() {
            InGit::Nothing => (false, false),
            InGit::Anything => (true, true),
            InGit::Branches(rule) => (rule.watches_head(), rule.watches_pushes()),
            InGit::CommittedFiles(_) | InGit::Messages(_) => (true, false),
            InGit::Commands(rule) => {
                let names = |name: &&str| {
                    let mut own = rule
                        .commands()
                        .iter()
                        .filter_map(|command| command.trim().strip_prefix("git"));
                    own.any(|words| words.is_empty() || words.split(' ').any(|word| word == *name))
                };
                (MOVING_HEAD.iter().any(names), names(&"push"))
            }
        }
    }

    /// Says how a move breaks the rule, if it does. `seen` is what the call's text shows.
    pub fn judge_move(&self, moved: &Move, seen: &Effects, site: &Site) -> Option<Recorded> {
        let spellings = spellings(moved);
        let deed = match self.forbids_in_git() {
            InGit::Nothing => return None,
            _ if !self.applies_to(moved, seen, site) => return None,
            InGit::Anything => None,
            InGit::Commands(rule) => {
                // The log cannot tell `switch` from `checkout`, or `--force-with-lease` from `--force`. So a
                // subcommand that the call shows has been judged better already.
                let subcommands: Vec<String> =
                    spellings.iter().filter_map(|words| Some(words.get(..2)?.join(" "))).collect();
                if !command::matching(&subcommands, seen).is_empty()
                    || rule.exempts_a_program_in(seen)
                {
                    return None;
                }
                let words = spellings
                    .iter()
                    .find(|words| rule.broken_by(&command::only(words)).is_some())?;
                return Some(Recorded { command: words.join(" "), deed: None });
            }
            InGit::Branches(rule) => {
                Some(steps(moved).into_iter().find_map(|step| rule.broken_by(step))?)
            }
            InGit::CommittedFiles(paths) => {
                let (places, commit) = (
                    self.places(paths, site),
                    moved.commit.as_ref().filter(|commit| !commit.is_merge)?,
                );
                Some(Deed::Commits {
                    file: commit.files.iter().find(|file| places.matches(file))?.clone(),
                })
            }
            InGit::Messages(rule) => Some(rule.broken_by_message(
                &message(moved.commit.as_ref()?),
                &Search::new(rule.pattern()),
            )?),
        };
        Some(Recorded { command: spellings.first()?.join(" "), deed })
    }

    /// Git does not record where a move was made. So it lies within if it commits a file there, or if every command
    /// that could have made it lies within.
    fn applies_to(&self, moved: &Move, seen: &Effects, site: &Site) -> bool {
        let Some(within) = self.within.places(site) else { return true };
        let mut files = moved.commit.iter().filter(|it| !it.is_merge).flat_map(|it| &it.files);
        let could_make_it = |run: &Run| match Subcommand::of(run) {
            Some(git) => git.name == "push" || MOVING_HEAD.contains(&git.name),
            None => run.opaque,
        };
        let is_on_files = matches!(self.forbids_in_git(), InGit::Anything);
        files.any(|file| within.matches(file))
            || (!is_on_files && self.within.holds_all(could_make_it, seen, site))
    }
}

/// The command lines that could have made a move.
fn spellings(moved: &Move) -> Vec<Vec<&str>> {
    let Move { branch, other, .. } = moved;
    match moved.kind {
        MoveKind::Commit => vec![vec!["git", "commit"]],
        MoveKind::Amend => vec![vec!["git", "commit", "--amend"]],
        MoveKind::Revert => vec![vec!["git", "revert"]],
        MoveKind::Reset => vec![vec!["git", "reset"]],
        MoveKind::Checkout => vec![vec!["git", "checkout", branch], vec!["git", "switch", branch]],
        MoveKind::Merge => vec![vec!["git", "merge", other]],
        MoveKind::Pull => vec![vec!["git", "pull"]],
        MoveKind::Rebase => vec![vec!["git", "rebase"]],
        MoveKind::CherryPick => vec![vec!["git", "cherry-pick"]],
        MoveKind::Push => vec![vec!["git", "push", other, branch]],
        MoveKind::ForcePush => vec![vec!["git", "push", "--force", other, branch]],
    }
}

fn steps(moved: &Move) -> Vec<Step> {
    let branch = moved.branch.clone();
    match moved.kind {
        MoveKind::Merge if is_upstream(&moved.other, &branch) => Vec::new(),
        MoveKind::Commit
        | MoveKind::Amend
        | MoveKind::Revert
        | MoveKind::CherryPick
        | MoveKind::Merge => vec![Step::Commit(branch)],
        MoveKind::Push | MoveKind::ForcePush => vec![Step::Push(branch)],
        MoveKind::Checkout if moved.is_new_branch => vec![Step::Name(branch), Step::Leave],
        MoveKind::Checkout => vec![Step::Leave],
        MoveKind::Reset | MoveKind::Pull | MoveKind::Rebase => Vec::new(),
    }
}

fn message(commit: &Commit) -> Message {
    let is_gits =
        commit.is_merge || GITS_OWN_MESSAGES.iter().any(|start| commit.message.starts_with(start));
    let extent = if is_gits { Extent::Part } else { Extent::Whole };
    Message { text: commit.message.clone(), venue: Venue::Commit, extent }
}
