//! Holds past calls against today's rules, without changing anything.

mod course;
mod hindsight;
mod plan;
mod today;

pub use plan::plan_audit;

use crate::enforce::{self, Trial};
use crate::facts::Facts;
use crate::messages::{Objection, audit};
use crate::wit::audit::{Batch, Finding, Judgement, Judging, PastCall};
use crate::wit::types::Situation;
use course::Course;
use hindsight::{Hindsight, Reliance};
use intent_review_rules::{Rule, Site};
use serde::{Deserialize, Serialize};
use today::Today;

/// A call that lacks an answer must be judged again, so its remaining rules are left out. This many
/// such calls go through them all the same, to ask for what every call will need.
const SCOUTS: usize = 8;

/// What a call came to. The notes keep it from round to round, so that it is judged only once.
#[derive(Serialize, Deserialize)]
struct Settled(
    /// The digest of the course that it was judged in.
    u64,
    /// The course after it, if that is another.
    Option<Course>,
    Option<Deeds>,
);

/// How a call breaks each rule that it does, with the rule's position.
type Deeds = Vec<(u32, String)>;

struct Bench<'a> {
    rules: Vec<&'a Rule>,
    numbered: &'a [(u32, Reliance, Rule)],
    today: &'a Today<'a>,
    facts: &'a Facts<'a>,
    site: Site<'a>,
}

/// Judges a batch of calls, as `audit.judge` describes.
pub fn judge_past_calls(situation: &Situation, batch: &Batch, notes: &str) -> Judging {
    let facts = &Facts::new(situation);
    let language = crate::reader::Reader::ask(facts).language(None);
    match facts.complete() {
        true => language.speak(|| judge(facts, batch, notes)),
        false => Judging::Questions((facts.questions(), notes.to_owned())),
    }
}

fn judge(facts: &Facts, batch: &Batch, notes: &str) -> Judging {
    let today = &Today::new(facts);
    let site = Site { disk: today, ..facts.site(batch.home.as_deref(), &batch.scratch_folders) };
    let read = |(position, json): (u32, &String)| {
        let rule: Rule = serde_json::from_str(json).ok()?;
        Some((position, Reliance::of(&rule), rule))
    };
    let numbered: &Vec<_> = &(0..).zip(&batch.rules).filter_map(read).collect();
    let rules = numbered.iter().map(|(_, _, rule)| rule).collect();
    let bench = Bench { rules, numbered, today, facts, site };

    let mut course: Course = serde_json::from_str(&batch.memory).unwrap_or_default();
    let mut notes: Vec<Option<Settled>> = serde_json::from_str(notes).unwrap_or_default();
    notes.resize_with(batch.calls.len(), || None);
    let mut unsettled = 0;
    for (past, note) in batch.calls.iter().zip(&mut notes) {
        course.arrive_at(past, &bench.rules);
        let before = course.digest();
        match note {
            Some(Settled(digest, after, _)) if *digest == before => {
                course = after.clone().unwrap_or(course)
            }
            _ => {
                let deeds = bench.hear(past, &mut course, unsettled < SCOUTS);
                let after = (course.digest() != before).then(|| course.clone());
                *note = (!today.has_guessed.take()).then_some(Settled(before, after, deeds));
                unsettled += usize::from(note.is_none());
            }
        }
    }
    if unsettled > 0 {
        let notes = serde_json::to_string(&notes).unwrap_or_default();
        return Judging::Questions((today.questions(), notes));
    }

    let (mut findings, mut too_large) = (Vec::new(), Vec::new());
    for (call, Settled(_, _, deeds)) in (0..).zip(notes.into_iter().flatten()) {
        too_large.extend(deeds.is_none().then_some(call));
        findings.extend(deeds.into_iter().flatten().map(|(rule, deed)| Finding {
            call,
            rule,
            deed,
        }));
    }
    let memory = serde_json::to_string(&course).unwrap_or_default();
    Judging::Judged(Judgement { findings, too_large, memory })
}

impl Bench<'_> {
    /// Judges a call, and moves `course` past it. The result is `None` if the call is too large.
    fn hear(&self, past: &PastCall, course: &mut Course, is_scout: bool) -> Option<Deeds> {
        let (call, facts, mut deeds) = (&past.made.call, self.facts, Deeds::new());
        let Ok(effects) = &enforce::effects(call, true, &self.site) else {
            course.skip_gap(&self.rules);
            return past.is_context.then_some(deeds);
        };
        let goes_on = |_: &_| !past.is_context && (is_scout || !self.today.has_guessed.get());
        for (number, reliance, rule) in self.numbered.iter().take_while(goes_on) {
            let judge = |disk: &Hindsight| {
                let site = &Site { disk, ..self.site };
                Trial { call, effects, passed: course.passed(), site, facts }.judge(rule)
            };
            let disk = Hindsight::new(self.today, course.head());
            if let Some((_, Objection::Breach(breach))) = disk.whatever_was(*reliance, past, judge)
            {
                deeds.push((*number, audit::deed(&breach)));
            }
        }
        if past.ran {
            course.take_in(&past.made, effects, &self.rules, &self.site);
        }
        Some(deeds)
    }
}
