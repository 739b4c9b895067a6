//! The rules that are judged when the agent ends its turn: `before-stop`, and `content` on the reply.

use super::allowances::Allowed;
use crate::changes::Sight;
use crate::context::Context;
use crate::facts::Answer;
use crate::messages::{Lack, Notice, Outbox, Shortfall, StopReason};
use crate::state::{Counted, Progress, Session};
use crate::wit::hooks::CallResult;
use crate::wit::types::Action;
use intent_review_rules::{Effects, Found, Rule, Severity};
use intent_review_tree::Reply;

/// Takes in a call that has run, and the look that followed it.
pub fn after_call(
    progress: &mut Progress,
    rules: &[&Rule],
    (result, effects): (&CallResult, &Effects),
    sight: Option<&Sight>,
    cx: Context,
    out: &mut Outbox,
) {
    // A script that fails may have done part of its work, but a tool that fails has edited nothing.
    if result.succeeded == Some(false) && !matches!(result.call.action, Action::Shell(_)) {
        return;
    }
    let succeeded = if result.call.runs_on(effects) { Some(false) } else { result.succeeded };
    for rule in rules.iter().filter(|rule| rule.on_reply().is_some()) {
        let files = sight.map(Sight::agents_files).unwrap_or_default();
        progress.update(rule, |owed| rule.note_work(owed, effects, &files, &cx.site()));
    }
    for (rule, due) in rules.iter().filter_map(|rule| Some((rule, rule.before_stop()?))) {
        let files = &sight.map(Sight::agents_files).unwrap_or_default();
        let seen = Found { files, is_complete: sight.is_some_and(Sight::shows_all_of_a_call) };
        let on_trust = progress
            .update(rule, |owed| due.after_call(owed, effects, succeeded, seen, &cx.site()));
        if let Some(command) = on_trust {
            out.tell(Notice::ExitCodeHidden(command.to_owned()));
        }
    }
}

/// Takes in a look that was made while calls were running.
pub fn meanwhile(progress: &mut Progress, rules: &[&Rule], sight: Option<&Sight>, cx: Context) {
    for (rule, due) in rules.iter().filter_map(|rule| Some((rule, rule.before_stop()?))) {
        let seen = sight.map(Sight::agents_files).unwrap_or_default();
        if !seen.is_empty() {
            progress.update(rule, |owed| due.after_changes(owed, &seen, &cx.site()));
        }
    }
}

/// Whether an unmet rule keeps the agent from stopping. Each does so once in a turn.
pub fn blocks_stop(session: &mut Session, cx: Context, out: &mut Outbox) -> Option<StopReason> {
    let mut due = shortfalls(session, cx, out);
    due.retain(|Shortfall { rule, .. }| {
        rule.severity() != Severity::Warn
            && !session.progress.sent_back.contains(&Progress::key(rule))
    });
    for shortfall in &due {
        session.progress.sent_back.push(Progress::key(&shortfall.rule));
        session.guard(&shortfall.constraint.id);
        session.count(std::slice::from_ref(&shortfall.constraint.id), Counted::SentBack);
        out.tell(Notice::SentBack(Box::new(shortfall.clone())));
    }
    (!due.is_empty()).then_some(StopReason::Unmet(due))
}

/// Tells the user what is unmet, now that the turn is really over.
pub fn end_turn(session: &mut Session, cx: Context, out: &mut Outbox) {
    for shortfall in shortfalls(session, cx, out) {
        out.tell(Notice::LeftUnmet(Box::new(shortfall)));
    }
    session.progress.begin_turn();
    if !cx.event.planning {
        session.progress.owed.clear();
    }
}

fn shortfalls(session: &Session, cx: Context, out: &mut Outbox) -> Vec<Shortfall> {
    let (allowed, mut shortfalls) = (Allowed::of(session, cx.now()), Vec::new());
    for constraint in &session.constraints {
        for rule in &constraint.rules {
            if allowed.on(constraint, rule.severity()).iter().any(|leave| leave.is_whole()) {
                continue;
            }
            if let Some(lack) =
                in_work(rule, session, cx).or_else(|| in_reply(rule, session, cx, out))
            {
                shortfalls.push(Shortfall {
                    constraint: constraint.clone(),
                    rule: rule.clone(),
                    lack,
                });
            }
        }
    }
    shortfalls
}

/// An agent that may only plan can neither run nor edit anything, so what it owes waits.
fn in_work(rule: &Rule, session: &Session, cx: Context) -> Option<Lack> {
    let due = rule.before_stop().filter(|_| !cx.event.planning)?;
    due.unmet(session.progress.owed.get(&Progress::key(rule))?).map(Lack::Work)
}

fn in_reply(rule: &Rule, session: &Session, cx: Context, out: &mut Outbox) -> Option<Lack> {
    let owed = || session.progress.owed.get(&Progress::key(rule));
    let content = rule.on_reply().filter(|_| rule.binds_reply(owed()))?;
    let reply = match cx.facts.query(&Reply {}) {
        Answer::Given(reply) => reply,
        Answer::Awaited => return None,
        Answer::Failed(_) | Answer::Unavailable => {
            out.tell(Notice::ReplyHidden);
            return None;
        }
    };
    let found = content.broken_by_reply(&reply)?;
    Some(match found.is_empty() {
        true => Lack::ReplyWithout(content.pattern().to_owned()),
        false => Lack::ReplyWith(found),
    })
}
