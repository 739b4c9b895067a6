//! Holds each change against the rules, and works out whose it is.

use super::Blame;
use super::marks::LONGEST_JOB;
use crate::context::Context;
use crate::facts::Answer;
use crate::state::{Author, Constraint, Excuse, HOUR};
use intent_review_rules::{Effects, Harm, Judge, Reading, Rule, Severity};
use intent_review_tree::{Change, Difference, Elsewhere, Move, Texts, Wanted};
use std::collections::BTreeMap;

/// While a job may be running, the user's own edits are reported too, since nothing tells them
/// apart. For files that are not protected by name, that is worth the noise only for this long.
const JOB_SUSPICION: u64 = HOUR;

/// The session's rules, ready to judge the changes of one look.
pub struct Court<'a> {
    judges: Vec<(&'a Constraint, &'a Rule, Judge<'a>)>,
    excuses: &'a [Excuse],
    blame: Blame<'a>,
    job: Option<u64>,
}

/// One rule that a change breaks.
pub struct Ruling<'a> {
    pub constraint: &'a Constraint,
    pub harm: Harm,
    /// `None` if the change is the user's, or another session's own business.
    pub author: Option<Author>,
    pub warns: bool,
    pub protects: bool,
}

pub struct Rulings<'a> {
    /// The gravest ruling on each change, in their order.
    pub each: Vec<Option<Ruling<'a>>>,
    /// The files whose text could not all be searched.
    pub unread: Vec<String>,
}

impl<'a> Court<'a> {
    pub fn new(
        constraints: &'a [Constraint],
        excuses: &'a [Excuse],
        blame: Blame<'a>,
        job: Option<u64>,
    ) -> Self {
        let rules =
            constraints.iter().flat_map(|one| one.rules.iter().map(move |rule| (one, rule)));
        let judges = rules.map(|(constraint, rule)| (constraint, rule, Judge::of(rule))).collect();
        Self { judges, excuses, blame, job }
    }

    /// `is_open` says whether a breach is open on a path. Such a file is judged whoever changed it.
    pub fn files(
        &self,
        changes: &[Change],
        is_open: &dyn Fn(&str) -> bool,
        cx: Context,
    ) -> Rulings<'a> {
        let removed = changes.iter().filter(|change| change.after.is_none() && !change.is_folder());
        let removed: BTreeMap<&str, &Change> = removed
            .filter_map(|change| Some((change.before.as_ref()?.id.as_str(), change)))
            .collect();
        let reading = |judge: &Judge, change: &Change| {
            let created = change.after.as_ref().filter(|_| change.before.is_none());
            let source = created.and_then(|version| removed.get(version.id.as_str()).copied());
            let matters = self.author(change, judge.protects()).is_some() || is_open(&change.path);
            judge.reading(change, source).filter(|_| matters)
        };
        let mut texts: BTreeMap<(Reading, &str), Difference> = BTreeMap::new();
        for extent in [Reading::ChangedLines, Reading::WholeFile] {
            let is_needed = |change: &&Change| {
                self.judges.iter().any(|(.., judge)| reading(judge, change) == Some(extent))
            };
            let needed: Vec<&Change> = changes.iter().filter(is_needed).collect();
            let files = needed
                .iter()
                .map(|it| Wanted { path: it.path.clone(), version: it.before.clone() });
            let question = Texts { files: files.collect(), trim: extent == Reading::ChangedLines };
            if !needed.is_empty()
                && let Answer::Given(differences) = cx.facts.query(&question)
            {
                texts.extend(
                    needed.iter().map(|change| (extent, change.path.as_str())).zip(differences),
                );
            }
        }
        let site = cx.site();
        let gravest = |change: &Change| {
            let rulings = self.judges.iter().filter_map(|(constraint, rule, judge)| {
                let text =
                    reading(judge, change).and_then(|extent| texts.get(&(extent, &change.path)));
                let (harm, protects) = (judge.file(change, text, &site)?, judge.protects());
                let warns = rule.severity() == Severity::Warn;
                let is_excused = self.is_excused(rule, Some(change));
                let author = self.author(change, protects);
                let author =
                    author.map(|author| if warns || is_excused { Author::Allowed } else { author });
                Some(Ruling { constraint, harm, author, warns: warns && !is_excused, protects })
            });
            rulings.min_by_key(|ruling| {
                (ruling.author.is_none(), ruling.author == Some(Author::Allowed), !ruling.protects)
            })
        };
        let each = changes.iter().map(gravest).collect();
        let unread =
            texts.iter().filter(|(_, text)| text.is_cut).map(|((_, path), _)| (*path).to_owned());
        Rulings { each, unread: unread.collect() }
    }

    /// The constraint that a commit, push or change of branch breaks, and the command that it stands
    /// for. The flag says that the rule only warns.
    pub fn moved(&self, moved: &Move) -> Option<(&'a Constraint, String, bool)> {
        let nothing = Effects::default();
        let seen = match self.blame {
            Blame::Call(_, effects) => effects,
            Blame::Running => &nothing,
            // Users commit and push all the time, and there is no earlier version to save.
            Blame::Nobody | Blame::Unknown => return None,
        };
        let judges = self.judges.iter().filter(|(_, rule, _)| !self.is_excused(rule, None));
        let broken = judges.filter_map(|(constraint, rule, judge)| {
            Some((*constraint, judge.moved(moved, seen)?, rule.severity() == Severity::Warn))
        });
        broken.min_by_key(|(.., warns)| *warns).filter(|_| moved.elsewhere < Elsewhere::During)
    }

    fn is_excused(&self, rule: &Rule, change: Option<&Change>) -> bool {
        self.excuses.iter().filter(|excuse| excuse.rule == *rule).any(|excuse| {
            let (Some(files), Some(change)) = (&excuse.files, change) else { return true };
            std::iter::once(&change.path).chain(&change.aliases).any(|name| files.contains(name))
        })
    }

    /// `is_protected` says that a rule names the file, so that any session's change to it matters.
    fn author(&self, change: &Change, is_protected: bool) -> Option<Author> {
        let other_session = is_protected.then_some(Author::OtherSession);
        let span = if is_protected { LONGEST_JOB } else { JOB_SUSPICION };
        let may_be_job = self.job.is_some_and(|began| change.at < began.saturating_add(span));
        match (self.blame, change.elsewhere) {
            _ if change.brought_in => None,
            (_, Elsewhere::Wrote) => other_session,
            (Blame::Call(..) | Blame::Running, Elsewhere::During) => Some(Author::Unknown),
            (Blame::Call(..) | Blame::Running, _) => Some(Author::Agent),
            (Blame::Nobody | Blame::Unknown, Elsewhere::During) => other_session,
            (Blame::Unknown, _) => Some(Author::Unknown),
            (Blame::Nobody, _) if may_be_job => Some(Author::Unknown),
            (Blame::Nobody, Elsewhere::Possibly) => is_protected.then_some(Author::Unknown),
            (Blame::Nobody, Elsewhere::No) => None,
        }
    }
}
