//! What the user has allowed until their next message.

use super::Trial;
use crate::messages::{Finding, Note, Objection, Outbox};
use crate::state::{Allowance, Constraint, Session};
use intent_review_rules::{Breach, Deed, Leave, Severity};

/// A denial tries this many of a call's commands, and names this many of its files, to find the
/// least that the user would have to allow.
const MOST_TRIED: usize = 8;
/// Each try judges the whole call again, so none is made on a call with more commands than this.
const MOST_COMMANDS: usize = 500;

/// The allowances that are in force.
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
        self.lifting(constraint, severity).map(|one| &one.leave).collect()
    }

    /// Whether a command that the user has allowed may be changing files just now.
    pub fn is_at_work(&self, constraint: &Constraint, severity: Severity) -> bool {
        self.lifting(constraint, severity).any(|one| one.has_job || !one.calls.is_empty())
    }

    fn lifting(
        &self,
        constraint: &Constraint,
        severity: Severity,
    ) -> impl Iterator<Item = &Allowance> {
        let can_be_lifted = can_be_lifted(constraint, severity);
        self.0.iter().filter(move |one| can_be_lifted && one.constraint == constraint.id)
    }
}

impl Trial<'_> {
    /// The session's rules that the call breaks, sorted by what the user has allowed.
    pub fn sift(&self, session: &Session) -> Sifted {
        let (allowed, mut sifted) =
            (Allowed::of(session, self.facts.situation.now), Sifted::default());
        for finding in self.findings(&session.constraints) {
            let leaves = allowed.on(&finding.constraint, finding.severity);
            if leaves.is_empty() {
                sifted.standing.push(finding);
            } else if leaves.iter().any(|leave| leave.is_whole()) {
                sifted.lifted.push(finding);
            } else {
                let all = self.effects.clone();
                let rest = leaves.iter().fold(all, |rest, leave| rest.without(leave, self.site));
                match self.again(&finding, &rest) {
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
    // There is nothing left of them to undo.
    session
        .undo
        .retain_mut(|undo| std::mem::take(&mut undo.allowed).is_empty() || !undo.is_empty());
    ids.sort();
    ids.dedup();
    if !ids.is_empty() {
        out.note_main(Note::AppliesAgain(ids));
    }
}

/// For each constraint that stops the call, the least that the user would have to allow.
pub(super) fn needed(findings: &[Finding], trial: &Trial) -> Vec<(String, Leave)> {
    let candidates = candidates(findings, trial);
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

/// The files that the call commits, changes or reads, and then each of its commands, such as `git commit`.
fn candidates(findings: &[Finding], Trial { effects, facts, .. }: &Trial) -> Vec<Leave> {
    let of_files = |files: Vec<String>| {
        let paths = files.iter().map(|file| facts.relative(file).unwrap_or(file).to_owned());
        let paths: Vec<String> = paths.collect();
        (paths.len() <= MOST_TRIED).then(|| Leave { paths: paths.into(), ..Leave::default() })
    };
    let committed = findings.iter().filter_map(|finding| match &finding.objection {
        Objection::Breach(Breach { what: Deed::Commits { file }, .. }) => Some(file.clone()),
        _ => None,
    });
    let changed = effects.writes().into_iter().map(|(path, _)| path).chain(effects.removes());
    let files =
        [committed.collect(), changed.collect(), effects.reads()].into_iter().filter_map(of_files);
    let (commands, packages) = (effects.commands(), effects.packages());
    if commands.len() > MOST_COMMANDS {
        return Vec::new();
    }
    let mut starts: Vec<_> =
        commands.iter().take(MOST_TRIED).flat_map(|words| starts(words, &packages)).collect();
    // A whole program is the last resort.
    starts.sort_by_key(|start| !start.contains(' '));
    let all = files
        .chain(starts.into_iter().map(|start| Leave { commands: vec![start], ..Leave::default() }));
    all.filter(|leave| !leave.is_whole() && leave.check().is_ok()).collect()
}

/// Subcommands that only say where the real one is to be found.
const GROUPS: &[&str] =
    &["run", "pr", "mr", "issue", "release", "repo", "workflow", "compose", "s3", "db", "migrate"];

/// The ways to name a command by its first words, the narrowest first.
fn starts(words: &[String], packages: &[String]) -> Vec<String> {
    let Some((program, rest)) = words.split_first() else { return Vec::new() };
    // A yes to one package is no yes to the others.
    let package = words.iter().rposition(|word| packages.iter().any(|it| word.starts_with(it)));
    let is_verb = |word: &&String| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    // A yes to `gh pr create` is no yes to `gh pr merge`.
    let in_group = match rest {
        [group, verb, ..]
            if GROUPS.contains(&group.as_str())
                && verb.starts_with(char::is_alphabetic)
                && !verb.contains(' ') =>
        {
            Some(format!("{program} {group} {verb}"))
        }
        _ => None,
    };
    let with_verb = rest.iter().filter(is_verb).take(2).map(|verb| format!("{program} {verb}"));
    package
        .map(|at| words[..=at].join(" "))
        .into_iter()
        .chain(in_group)
        .chain(with_verb)
        .chain([program.clone()])
        .collect()
}
