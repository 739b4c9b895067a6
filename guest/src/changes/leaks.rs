//! Looks for the lines of a forbidden file in what a call has printed, and hides them.

use super::marks;
use crate::context::Context;
use crate::enforce::allowances::Allowed;
use crate::messages::{Leak, Note, Notice, Outbox, masked};
use crate::state::{Excuse, Session, View};
use crate::text::excerpt;
use crate::wit::types::{Action, Call};
use intent_review_rules::{Effects, Rule, Severity};
use intent_review_tree::{Mask, Masking, Output, Quote, Quotes};
use std::cmp::Reverse;

/// These print text from places that their words do not name, such as history or the environment.
const SHOWS_MORE: [&str; 6] = ["git", "env", "printenv", "set", "export", "declare"];

/// The lines of forbidden files that are in the output of a call that has ended.
pub fn find(view: &View, call: &Call, effects: &Effects, cx: Context) -> Vec<Quote> {
    // A harness saves long output, and that of background jobs, in files outside the project.
    let reads_outside = || effects.reads().iter().any(|path| cx.facts.relative(path).is_none());
    let may_leak = || match call.action {
        // What the call names has been judged already.
        Action::Shell(_) => effects.reads_unnamed_files(&SHOWS_MORE) || reads_outside(),
        Action::Read(_) => reads_outside(),
        Action::Search(_) | Action::Other(_) | Action::Inspect => true,
        _ => false,
    };
    if view.hidden.is_empty() || !may_leak() {
        return Vec::new();
    }
    let text = cx.facts.query(&Output {}).given().filter(|text| !text.trim().is_empty());
    let quotes =
        text.and_then(|text| cx.facts.query(&Quotes { files: view.hidden.clone(), text }).given());
    let mut quotes = quotes.unwrap_or_default();
    // The agent has learnt nothing from text that it wrote itself.
    quotes.retain(|quote| !call.subject().contains(&quote.text));
    quotes
}

pub fn hide(
    quotes: &[Quote],
    session: &Session,
    excuses: &[Excuse],
    (call, effects): (&Call, &Effects),
    cx: Context,
    out: &mut Outbox,
) {
    if quotes.is_empty() {
        return;
    }
    let name = marks::name(call, cx);
    let is_excused = |rule: &Rule| excuses.iter().any(|it| it.call == name && it.rule == *rule);
    let (mut leaks, mut replacements) = (Vec::new(), Vec::new());
    let (allowed, site) = (Allowed::of(session, cx.now()), cx.site());
    for constraint in &session.constraints {
        for (rule, paths) in constraint.rules.iter().filter_map(|rule| Some((rule, rule.hidden()?)))
        {
            let (places, leaves) =
                (rule.places(paths, &site), allowed.on(constraint, rule.severity()));
            let is_allowed = |file: &str| {
                leaves
                    .iter()
                    .any(|it| it.covers_work_of(effects) || it.paths.places(&site).matches(file))
            };
            let is_hidden =
                |quote: &&Quote| places.matches(&quote.file) && !is_allowed(&quote.file);
            let own: Vec<&Quote> = quotes.iter().filter(is_hidden).collect();
            let Some(first) = own.first().filter(|_| !is_excused(rule)) else { continue };
            let warns = rule.severity() == Severity::Warn;
            if !warns {
                replacements
                    .extend(own.iter().map(|quote| (quote.text.clone(), masked(&quote.file))));
            }
            let (id, text) = (constraint.id.clone(), excerpt(&constraint.text, 200));
            let leak = Leak {
                call: call.summary(),
                file: first.file.clone(),
                constraint: id,
                text,
                masking: Masking::Impossible,
            };
            leaks.push((leak, warns));
        }
    }
    // A line goes before the secret inside it.
    replacements.sort_by_key(|(text, _)| Reverse(text.len()));
    let masking = (!replacements.is_empty())
        .then(|| cx.facts.query(&Mask { replacements }).given())
        .flatten();
    for (leak, warns) in leaks {
        let leak = Leak { masking: masking.filter(|_| !warns).unwrap_or_default(), ..leak };
        if !warns {
            out.tell(Notice::Leaked(leak.clone()));
        }
        out.note(Note::Leaked(leak));
    }
}
