//! Holds past calls against today's rules, without changing anything.

mod course;
mod hindsight;
mod plan;

pub use plan::plan_audit;

use crate::enforce::{self, Trial};
use crate::facts::Facts;
use crate::messages::{Objection, audit};
use crate::wit::audit::{Batch, Finding, Judgement, Judging};
use crate::wit::types::Situation;
use course::Course;
use hindsight::{Hindsight, Reliance};
use intent_review_rules::{Rule, Site};

/// Judges a batch of calls, as `audit.judge` describes.
pub fn judge_past_calls(situation: &Situation, batch: &Batch) -> Judging {
    let facts = &Facts::new(situation);
    let site = facts.site(batch.home.as_deref(), &batch.scratch_folders);
    let read = |(position, json): (u32, &String)| {
        let rule: Rule = serde_json::from_str(json).ok()?;
        Some((position, Reliance::of(&rule), rule))
    };
    let numbered: Vec<_> = (0..).zip(&batch.rules).filter_map(read).collect();
    let rules: Vec<&Rule> = numbered.iter().map(|(_, _, rule)| rule).collect();
    let mut course: Course = serde_json::from_str(&batch.memory).unwrap_or_default();
    let (mut findings, mut too_large) = (Vec::new(), Vec::new());

    for (position, past) in (0..).zip(&batch.calls) {
        course.arrive_at(past, &rules);
        let call = &past.made.call;
        let Ok(effects) = &enforce::effects(call, true, &site) else {
            too_large.extend((!past.is_context).then_some(position));
            course.skip_gap(&rules);
            continue;
        };
        for (number, reliance, rule) in numbered.iter().filter(|_| !past.is_context) {
            let judge = |disk: &Hindsight| {
                let site = &Site { disk, ..site };
                Trial { call, effects, passed: course.passed(), site, facts }.judge(rule)
            };
            let disk = Hindsight::new(facts, course.head());
            if let Some((_, Objection::Breach(breach))) = disk.whatever_was(*reliance, past, judge)
            {
                let deed = audit::deed(&breach);
                findings.push(Finding { call: position, rule: *number, deed });
            }
        }
        if past.ran {
            course.take_in(&past.made, effects, &rules, facts, &site);
        }
    }
    if !facts.complete() {
        return Judging::Questions(facts.questions());
    }
    let memory = serde_json::to_string(&course).unwrap_or_default();
    Judging::Judged(Judgement { findings, too_large, memory })
}
