//! Holds each change against the rules, and works out whose it is.

use super::Blame;
use super::marks::LONGEST_JOB;
use crate::context::Context;
use crate::enforce::allowances::Allowed;
use crate::state::{Author, Constraint, Excuse, HOUR};
use intent_review_rules::{
    Deed, Effects, Harm, Judge, Leave, Passed, Reading, Recorded, Rule, Severity, Site,
};
use intent_review_tree::{Change, Difference, Elsewhere, Kind, Move, Texts, Wanted};
use std::collections::BTreeMap;

/// While a job may be running, the user's own edits are reported too, since nothing tells them
/// apart. For files that are not protected by name, that is worth the noise only for this long.
const JOB_SUSPICION: u64 = HOUR;

/// The session's rules, ready to judge the changes of one look.
pub struct Court<'a> {
    judges: Vec<(&'a Constraint, &'a Rule, Judge<'a>)>,
    exceptions: Exceptions<'a>,
    blame: Blame<'a>,
    job: Option<u64>,
}

/// All that can make a change no breach, although a rule forbids it.
pub struct Exceptions<'a> {
    pub excuses: &'a [Excuse],
    pub allowed: &'a Allowed,
    pub passed: Passed<'a>,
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
        exceptions: Exceptions<'a>,
        blame: Blame<'a>,
        job: Option<u64>,
        site: &Site,
    ) -> Self {
        let rules =
            constraints.iter().flat_map(|one| one.rules.iter().map(move |rule| (one, rule)));
        let nothing = Effects::default();
        let effects = blame.effects().unwrap_or(&nothing);
        let rules = rules.filter(|(_, rule)| !rule.is_prepared(exceptions.passed, effects));
        let judges = rules.map(|(constraint, rule)| (constraint, rule, Judge::of(rule, site)));
        Self { judges: judges.collect(), exceptions, blame, job }
    }

    /// `is_open` says whether a breach is open on a path. Such a file is judged whoever changed it.
    pub fn files<'c>(
        &self,
        changes: &'c [Change],
        is_open: &dyn Fn(&str) -> bool,
        cx: Context,
    ) -> Rulings<'a> {
        let removed = Removed::among(changes);
        let passage = |judge: &Judge, at: usize, change: &'c Change| {
            change.after.as_ref().filter(|version| version.kind == Kind::File)?;
            let matters = self.author(change, judge.protects()).is_some() || is_open(&change.path);
            let extent = judge.reading(change).filter(|_| matters)?;
            // Text is not new if the file was moved from a place that the rule covers too.
            let source = removed.source_of(change).filter(|source| judge.reading(source).is_some());
            Some(((extent, at, source.is_some()), source.unwrap_or(change)))
        };
        let passages = changes.iter().enumerate().flat_map(|(at, change)| {
            let wanted = |earlier: &Change| Wanted {
                path: change.path.clone(),
                version: earlier.before.clone(),
            };
            let own = self.judges.iter().filter_map(|(.., judge)| passage(judge, at, change));
            own.map(|(key, earlier)| (key, wanted(earlier))).collect::<Vec<_>>()
        });
        let passages: BTreeMap<_, Wanted> = passages.collect();
        let mut texts: BTreeMap<_, Difference> = BTreeMap::new();
        for extent in [Reading::ChangedLines, Reading::WholeFile] {
            let own = passages.iter().filter(|((own, ..), _)| *own == extent);
            let (keys, files): (Vec<_>, Vec<_>) =
                own.map(|(key, file)| (*key, file.clone())).unzip();
            if !files.is_empty() {
                let question = Texts { files, trim: extent == Reading::ChangedLines };
                texts.extend(
                    keys.into_iter().zip(cx.facts.query(&question).given().unwrap_or_default()),
                );
            }
        }
        let site = cx.site();
        let gravest = |(at, change): (usize, &'c Change)| {
            let rulings = self.judges.iter().filter_map(|(constraint, rule, judge)| {
                let text = passage(judge, at, change).and_then(|(key, _)| texts.get(&key));
                let (harm, protects) = (judge.file(change, text, &site)?, judge.protects());
                let warns = rule.severity() == Severity::Warn;
                let is_excused = self.is_excused(rule, Some(change))
                    || self.allows(constraint, rule, change, &site);
                let author = self.author(change, protects);
                let author =
                    author.map(|author| if warns || is_excused { Author::Allowed } else { author });
                Some(Ruling { constraint, harm, author, warns: warns && !is_excused, protects })
            });
            rulings.min_by_key(|ruling| {
                (ruling.author.is_none(), ruling.author == Some(Author::Allowed), !ruling.protects)
            })
        };
        let each = changes.iter().enumerate().map(gravest).collect();
        let cut = texts.iter().filter(|(_, text)| text.is_cut);
        let unread = cut.filter_map(|(key, _)| Some(passages.get(key)?.path.clone()));
        Rulings { each, unread: unread.collect() }
    }

    /// The constraint that a commit, push or change of branch breaks, and how. The flag says that the
    /// rule only warns.
    pub fn moved(&self, moved: &Move, site: &Site) -> Option<(&'a Constraint, Recorded, bool)> {
        let nothing = Effects::default();
        let seen = match self.blame {
            Blame::Call(_, effects) => effects,
            Blame::Running => &nothing,
            // Users commit and push all the time, and there is no earlier version to save.
            Blame::Nobody | Blame::Unknown => return None,
        };
        let judges = self.judges.iter().filter(|(_, rule, _)| !self.is_excused(rule, None));
        let broken = judges.filter_map(|(constraint, rule, _)| {
            let recorded = rule.judge_move(moved, seen, site)?;
            let covers = |leave: &&Leave| {
                let is_its_file = |deed: &Deed| {
                    matches!(deed, Deed::Commits { file } if leave.paths.places(site).matches(file))
                };
                leave.covers_move_in(moved.kind, seen)
                    || leave.covers_line(&recorded.command)
                    || recorded.deed.as_ref().is_some_and(is_its_file)
            };
            let (allowed, severity) = (self.exceptions.allowed, rule.severity());
            // Beside other calls, it is not known which of them made the move.
            let is_alone = matches!(self.blame, Blame::Call(Some(_), _));
            let is_allowed = allowed.on(constraint, severity).iter().any(covers)
                || !is_alone && allowed.is_at_work(constraint, severity);
            (!is_allowed).then_some((*constraint, recorded, rule.severity() == Severity::Warn))
        });
        broken.min_by_key(|(.., warns)| *warns).filter(|_| moved.elsewhere < Elsewhere::During)
    }

    fn allows(&self, constraint: &Constraint, rule: &Rule, change: &Change, site: &Site) -> bool {
        let allowed = self.exceptions.allowed;
        allowed.is_at_work(constraint, rule.severity())
            || allowed
                .on(constraint, rule.severity())
                .iter()
                .any(|leave| leave.is_whole() || leave.paths.places(site).include(change))
    }

    fn is_excused(&self, rule: &Rule, change: Option<&Change>) -> bool {
        self.exceptions.excuses.iter().filter(|excuse| excuse.rule == *rule).any(|excuse| {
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

/// The files that one look has found removed, by their contents and by their names.
struct Removed<'c> {
    by_contents: BTreeMap<&'c str, &'c Change>,
    by_name: BTreeMap<&'c str, &'c Change>,
}

impl<'c> Removed<'c> {
    fn among(changes: &'c [Change]) -> Self {
        let removed = changes.iter().filter(|change| change.after.is_none() && !change.is_folder());
        let by_contents =
            removed.clone().filter_map(|it| Some((it.before.as_ref()?.id.as_str(), it)));
        Self {
            by_contents: by_contents.collect(),
            by_name: removed.map(|it| (file_name(it), it)).collect(),
        }
    }

    /// The file that a new one was most likely moved from.
    fn source_of(&self, change: &Change) -> Option<&'c Change> {
        let created = change.after.as_ref().filter(|_| change.before.is_none())?;
        let only = || self.by_name.values().next().filter(|_| self.by_name.len() == 1);
        let same = self.by_contents.get(created.id.as_str());
        same.or_else(|| self.by_name.get(file_name(change))).or_else(only).copied()
    }
}

fn file_name(change: &Change) -> &str {
    change.path.rsplit('/').next().unwrap_or_default()
}
