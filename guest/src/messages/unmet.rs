//! What the agent has left undone at the end of its turn, in words.

use super::{changes, constraint};
use crate::state::Constraint;
use crate::text::{ends, excerpt};
use intent_review_rules::{Rule, Unmet};
use intent_review_words::{phrase, tr};

/// One rule that is unmet when the agent stops.
#[derive(Clone)]
pub struct Shortfall {
    pub constraint: Constraint,
    pub rule: Rule,
    pub lack: Lack,
}

#[derive(Clone)]
pub enum Lack {
    Work(Unmet),
    /// The reply has this forbidden text.
    ReplyWith(String),
    /// Nothing in the reply matches this pattern.
    ReplyWithout(String),
}

impl Lack {
    fn words(&self) -> String {
        match self {
            Self::Work(Unmet { cause, not_run, not_passed, not_changed }) => {
                let run = not_run.iter().map(|it| tr!("`{it}` has not run since"));
                let passed = not_passed.iter().map(|it| tr!("`{it}` was not seen to pass since"));
                let changed = not_changed.iter().map(|it| tr!("{it} was not"));
                let lacks: Vec<String> = run.chain(passed).chain(changed).collect();
                tr!(
                    "{} was changed, but {}",
                    changes::shown(cause),
                    excerpt(&lacks.join(phrase!(", and ")), 600)
                )
            }
            Self::ReplyWith(text) => tr!("the reply has \"{}\"", excerpt(text, 120)),
            Self::ReplyWithout(pattern) => {
                tr!("nothing in the reply matches /{}/", excerpt(pattern, 120))
            }
        }
    }

    fn next_step(&self) -> &'static str {
        match self {
            Self::Work(unmet) if !unmet.not_passed.is_empty() => {
                "Run it last, in the foreground, with no pipe or `||` that hides a failure, and fix what \
                 fails. If that cannot be done, tell the user why."
            }
            Self::Work(_) => "Do that now. If it cannot be done, tell the user why.",
            Self::ReplyWith(_) | Self::ReplyWithout(_) => {
                "Give your reply again, so that it keeps to this."
            }
        }
    }
}

impl Shortfall {
    pub(super) fn for_user(&self) -> String {
        let Constraint { id, text, .. } = &self.constraint;
        format!("{id} ({}): {}", excerpt(text, 60), self.lack.words())
    }
}

pub(super) fn before_stop(shortfalls: &[Shortfall]) -> String {
    let one = |Shortfall { constraint, lack, .. }: &Shortfall| {
        let words = ends(&constraint::words(constraint), 4000);
        format!(
            "Before you stop, {}: {words}\nSo far, {}. {}",
            constraint.id,
            lack.words(),
            lack.next_step()
        )
    };
    shortfalls.iter().map(one).collect::<Vec<_>>().join("\n")
}
