//! The agent's own `intent-review` commands. The hook carries them out, so they work in a read-only
//! sandbox, need no approval, and need no program on the agent's PATH.

use super::Step;
use crate::text::MARK;
use crate::wit::hooks::Decision;
use crate::wit::types::{Action, Call};
use intent_review_rules::{Effects, Lone, lone_command};

const APOSTROPHE: &str = "An apostrophe in the text ends its single quotes early. Write it as '\\'', or give a submission's JSON as a heredoc: \
    <<'EOF' after the review id, the JSON on the next line, then EOF.";

enum Request<'a> {
    Submit(&'a [String]),
    Assign(&'a [String]),
    List,
    Withdraw(&'a [String]),
    DutyDone(&'a [String]),
}

fn request(words: &[String]) -> Option<Request<'_>> {
    let (program, words) = words.split_first()?;
    if program.rsplit('/').next() != Some("intent-review")
        || words.iter().any(|word| word == "--help" || word == "-h")
    {
        return None;
    }
    let (first, rest) = words.split_first()?;
    if first == "submit" {
        return Some(Request::Submit(rest));
    }
    let (second, rest) = rest.split_first()?;
    match (first.as_str(), second.as_str()) {
        ("task", "assign") => Some(Request::Assign(rest)),
        ("task", "list") if rest.is_empty() => Some(Request::List),
        ("task", "withdraw") => Some(Request::Withdraw(rest)),
        ("duty", "done") => Some(Request::DutyDone(rest)),
        _ => None,
    }
}

fn lone(call: &Call) -> Option<Lone> {
    let Action::Shell(shell) = &call.action else { return None };
    shell.command.contains("intent-review").then(|| lone_command(&shell.command))?
}

/// Whether the call would be one literal command without the likes of the `'` in "don't".
fn has_apostrophe_in_quotes(call: &Call) -> bool {
    let Action::Shell(shell) = &call.action else { return false };
    // In a heredoc or in double quotes, it is only text.
    if !shell.command.trim_end().ends_with('\'') {
        return false;
    }
    let mut mended = shell.command.clone().into_bytes();
    for (at, around) in shell.command.as_bytes().windows(3).enumerate() {
        if matches!(around, [before, b'\'', after] if before.is_ascii_alphabetic() && after.is_ascii_alphabetic())
            && let Some(apostrophe) = mended.get_mut(at + 1)
        {
            *apostrophe = b'_';
        }
    }
    mended != shell.command.as_bytes()
        && str::from_utf8(&mended).ok().and_then(lone_command).is_some()
}

/// Whether the hook would carry this call out itself.
pub fn is_for_us(call: &Call) -> bool {
    lone(call).is_some_and(|lone| request(&lone.words).is_some())
}

impl Step<'_> {
    pub(super) fn agent_command(&mut self, call: &Call) -> Option<Decision> {
        let lone = lone(call)?;
        let outcome = match request(&lone.words)? {
            _ if !self.is_main() => {
                Err("Only the main agent can do that. Put it in your report instead.".to_owned())
            }
            Request::Submit(arguments) => self.submit(call, arguments, lone.stdin.as_deref()),
            Request::Assign(arguments) => self.assign_task(arguments),
            Request::List => Ok(self.list_tasks()),
            Request::Withdraw(arguments) => self.withdraw_task(arguments),
            Request::DutyDone(arguments) => self.complete_duty(arguments),
        };
        Some(outcome.unwrap_or_else(|reason| {
            let reason = if has_apostrophe_in_quotes(call) {
                format!("{reason}\n{APOSTROPHE}")
            } else {
                reason
            };
            self.record("rejected", reason.clone());
            Decision::Deny(format!("{MARK} {reason}"))
        }))
    }

    /// Inside a larger command it would really run, and record nothing.
    pub(super) fn refuse_embedded_command(
        &mut self,
        call: &Call,
        effects: &Effects,
    ) -> Option<Decision> {
        let commands = effects.commands();
        commands.iter().find(|words| {
            request(words).is_some_and(|request| !matches!(request, Request::List))
        })?;
        self.world.session.reviews.denials = 0;
        self.record("rejected", "an intent-review command was not a call of its own".into());
        let pending = self.world.session.pending_review().filter(|_| self.is_main());
        let advice = if has_apostrophe_in_quotes(call) {
            APOSTROPHE
        } else {
            "An intent-review command must be a shell call of its own: no cd, &&, ;, pipe, redirect or variable. \
             Put text in single quotes or a quoted heredoc. Other commands can be separate calls in the same response."
        };
        Some(Decision::Deny(format!(
            "{MARK} Nothing was run or recorded. {advice}{}",
            pending
                .map(|review| format!(" The open review is: intent-review submit {review}"))
                .unwrap_or_default()
        )))
    }
}
