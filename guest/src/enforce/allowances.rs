//! What the user has allowed until their next message.

use super::Trial;
use crate::messages::{Finding, Note, Outbox};
use crate::state::{Allowance, Constraint, Session};
use intent_review_rules::{Leave, Severity};

/// A denial tries this many of a call's commands, and names this many of its files, to find the
/// least that the user would have to allow.
const MOST_TRIED: usize = 8;

/// The allowances that are in force.
#[derive(Default)]
pub struct Allowed(Vec<Allowance>);

/// The rules that a call breaks, sorted by what the user has allowed.
#[derive(Default)]
pub struct Sifted {
    pub standing: Vec<Finding>,
    pub lifted: Vec<Finding>,
    /// These rules are lifted only for some commands or paths, and the call keeps to those.
    pub narrowly_lifted: Vec<Finding>,
}

impl Sifted {
    pub fn is_empty(&self) -> bool {
        self.standing.is_empty() && self.lifted.is_empty() && self.narrowly_lifted.is_empty()
    }
}

/// Whether the user's word in chat can lift a rule of this severity. A locked `ask` asks for just that.
pub fn can_be_lifted(constraint: &Constraint, severity: Severity) -> bool {
    !constraint.is_locked() || severity != Severity::Deny
}

impl Allowed {
    pub fn of(session: &Session, now: u64) -> Self {
        let all = session.allowances.iter();
        Self(all.filter(|one| one.is_current(session.reviews.opened, now)).cloned().collect())
    }

    pub fn on(&self, constraint: &Constraint, severity: Severity) -> Vec<&Leave> {
        let own = self.0.iter().filter(|one| one.constraint == constraint.id);
        own.filter(|_| can_be_lifted(constraint, severity)).map(|one| &one.leave).collect()
    }

    pub fn sift(&self, findings: Vec<Finding>, trial: &Trial) -> Sifted {
        let mut sifted = Sifted::default();
        for finding in findings {
            let leaves = self.on(&finding.constraint, finding.severity);
            if leaves.is_empty() {
                sifted.standing.push(finding);
            } else if leaves.iter().any(|leave| leave.is_whole()) {
                sifted.lifted.push(finding);
            } else {
                let all = trial.effects.clone();
                let rest = leaves.iter().fold(all, |rest, leave| rest.without(leave, trial.site));
                match trial.again(&finding, &rest) {
                    Some(left) => sifted.standing.push(left),
                    None => sifted.narrowly_lifted.push(finding),
                }
            }
        }
        sifted
    }
}

/// Ends the allowances, because the user has written again.
pub fn end(session: &mut Session, out: &mut Outbox) {
    let mut ids: Vec<String> = session.allowances.drain(..).map(|one| one.constraint).collect();
    ids.sort();
    ids.dedup();
    if !ids.is_empty() {
        out.note_main(Note::AppliesAgain(ids));
    }
}

/// For each constraint that stops the call, the least that the user would have to allow.
pub(super) fn needed(findings: &[Finding], trial: &Trial) -> Vec<(String, Leave)> {
    let candidates = candidates(trial);
    let mut needed: Vec<(String, Leave)> = Vec::new();
    for Finding { constraint, .. } in findings.iter().filter(|one| one.severity != Severity::Warn) {
        if needed.len() == MOST_TRIED || needed.iter().any(|(id, _)| *id == constraint.id) {
            continue;
        }
        let is_enough = |leave: &&Leave| {
            let rest = trial.effects.without(leave, trial.site);
            let mut own = findings.iter().filter(|one| one.constraint.id == constraint.id);
            own.all(|one| leave.bears_on(&one.rule) && trial.again(one, &rest).is_none())
        };
        let leave = candidates.iter().find(is_enough).cloned().unwrap_or_default();
        needed.push((constraint.id.clone(), leave));
    }
    needed
}

/// The files that the call changes or reads, and then each of its commands, such as `git commit`.
fn candidates(Trial { effects, facts, .. }: &Trial) -> Vec<Leave> {
    let of_files = |files: Vec<String>| {
        let paths = files.iter().map(|file| facts.relative(file).unwrap_or(file).to_owned());
        let paths: Vec<String> = paths.collect();
        (paths.len() <= MOST_TRIED).then(|| Leave { paths: paths.into(), ..Leave::default() })
    };
    let packages = effects.packages();
    let of_command = |words: &Vec<String>| {
        let is_verb = |word: &String| {
            word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        };
        // A yes to one package is no yes to the others.
        let package = words.iter().rposition(|word| packages.iter().any(|it| word.starts_with(it)));
        let length =
            package.map_or(1 + usize::from(words.get(1).is_some_and(is_verb)), |at| at + 1);
        let start: Vec<&str> = words.iter().take(length).map(String::as_str).collect();
        Leave { commands: vec![start.join(" ")], ..Leave::default() }
    };
    let changed = effects.writes().into_iter().map(|(path, _)| path).chain(effects.removes());
    let files = [changed.collect(), effects.reads()].into_iter().filter_map(of_files);
    let commands = effects.commands();
    let all = files.chain(commands.iter().take(MOST_TRIED).map(of_command));
    all.filter(|leave| !leave.is_whole() && leave.check().is_ok()).collect()
}
