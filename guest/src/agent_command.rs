//! Recognises the agent's own `intent-review` commands.
//!
//! The hook carries them out itself. So they work in a read-only sandbox, need no approval, and
//! need no program on the agent's PATH.

use crate::context::Context;
use crate::messages::{Denial, Logged, Outbox, Rejection};
use crate::state::Session;
use crate::wit::types::{Action, Call};
use intent_review_rules::{self as rules, Effects};

pub enum Request {
    Submit {
        arguments: Vec<String>,
        stdin: Option<String>,
    },
    Assign(Vec<String>),
    List,
    Withdraw(Vec<String>),
    DutyDone(Vec<String>),
    RestoreAll,
    /// The manual on rules, or on this kind of rule.
    Help(Option<String>),
}

/// The request, if the call is one of these commands and nothing else.
pub fn request_in(call: &Call) -> Option<Request> {
    if !matches!(&call.action, Action::Shell(shell) if shell.command.contains("intent-review")) {
        return None;
    }
    let lone = call.for_rules().lone_command()?;
    request(&lone.words, lone.stdin)
}

fn request(words: &[String], stdin: Option<String>) -> Option<Request> {
    let (program, words) = words.split_first()?;
    if program.rsplit('/').next() != Some("intent-review")
        || words.iter().any(|word| word == "--help" || word == "-h")
    {
        return None;
    }
    let (first, rest) = words.split_first()?;
    if first == "submit" {
        return Some(Request::Submit { arguments: rest.to_vec(), stdin });
    }
    let (second, rest) = rest.split_first()?;
    match (first.as_str(), second.as_str()) {
        ("task", "assign") => Some(Request::Assign(rest.to_vec())),
        ("task", "list") if rest.is_empty() => Some(Request::List),
        ("task", "withdraw") => Some(Request::Withdraw(rest.to_vec())),
        ("restore", "--all") if rest.is_empty() => Some(Request::RestoreAll),
        ("help", "rules") => Some(Request::Help(rest.first().cloned())),
        ("duty", "done") => Some(Request::DutyDone(rest.to_vec())),
        _ => None,
    }
}

pub fn reject(rejection: Rejection, call: &Call, out: &mut Outbox) -> Denial {
    out.log(Logged::Rejected(rejection.clone()));
    Denial::Rejected { rejection, apostrophe: has_apostrophe_in_quotes(call) }
}

/// Whether a command that records something is part of a larger one, as in
/// `cd x && intent-review submit r1`. There it would really run, and record nothing.
pub fn is_embedded(effects: &Effects) -> bool {
    let records = |words: &Vec<String>| {
        request(words, None).is_some_and(|one| !matches!(one, Request::List | Request::Help(_)))
    };
    effects.commands().iter().any(records)
}

pub fn refuse_embedded(
    session: &mut Session,
    call: &Call,
    effects: &Effects,
    cx: Context,
    out: &mut Outbox,
) -> Result<(), Denial> {
    if !is_embedded(effects) {
        return Ok(());
    }
    session.reviews.denials = 0;
    out.log(Logged::EmbeddedCommand);
    let review = session.pending_review().filter(|_| cx.is_main());
    Err(Denial::Embedded { apostrophe: has_apostrophe_in_quotes(call), review })
}

/// Whether the call would be one literal command, were it not for an apostrophe as in "don't".
fn has_apostrophe_in_quotes(call: &Call) -> bool {
    let Action::Shell(shell) = &call.action else { return false };
    // In a heredoc or in double quotes, an apostrophe is only text.
    if !shell.command.trim_end().ends_with('\'') {
        return false;
    }
    let mut without = shell.command.clone().into_bytes();
    for (at, around) in shell.command.as_bytes().windows(3).enumerate() {
        if let [before, b'\'', after] = around
            && before.is_ascii_alphabetic()
            && after.is_ascii_alphabetic()
            && let Some(apostrophe) = without.get_mut(at + 1)
        {
            *apostrophe = b'_';
        }
    }
    let is_lone = |command| {
        let action = rules::Action::Shell(command);
        rules::Call { action, ..call.for_rules() }.lone_command().is_some()
    };
    without != shell.command.as_bytes() && str::from_utf8(&without).is_ok_and(is_lone)
}
