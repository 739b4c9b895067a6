//! A rule whose policy is not installed, in words.

use super::changes::shell_word;
use crate::text::excerpt;
use crate::wit::commands::Problem;
use intent_review_words::{phrase, tr};

#[derive(Clone)]
pub struct MissingPolicy {
    pub policy: String,
    /// The id of the constraint that names it.
    pub constraint: String,
    /// The rule is not checked meanwhile. Any other denies the calls that it would have judged.
    pub is_set_aside: bool,
}

impl MissingPolicy {
    pub fn problem(&self) -> Problem {
        let (id, policy) = (&self.constraint, excerpt(&self.policy, 64));
        let effect = match self.is_set_aside {
            true => phrase!("that rule is not being checked"),
            false => phrase!("it denies every call that the policy would have judged"),
        };
        Problem {
            cause: tr!("{id} names the policy {policy}, which is not installed, so {effect}"),
            hint: tr!(
                "run {}, or `intent-review constraint remove {}`",
                self.add_command(),
                shell_word(id)
            ),
        }
    }

    /// Why the constraint was not stored.
    pub(super) fn refusal(&self) -> Problem {
        Problem {
            cause: tr!("the policy {} is not installed", excerpt(&self.policy, 64)),
            hint: tr!(
                "run {} first; `intent-review policy list` shows the installed policies",
                self.add_command()
            ),
        }
    }

    fn add_command(&self) -> String {
        format!("`intent-review policy add {} FILE`", shell_word(&excerpt(&self.policy, 64)))
    }
}
