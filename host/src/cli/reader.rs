//! Who reads a command's output. A person gets their own language, and a program or a model English.

use super::pane;
use crate::language;
use intent_review_words::Language;
use std::env;

/// The commands whose output is never meant for a person.
const FOR_PROGRAMS: [&[&str]; 5] =
    [&["answer"], &["completions"], &["submit"], &["task", "assign"], &["task", "withdraw"]];

/// This looks at the bare arguments, because a usage error is in the same language.
pub(super) fn language() -> Language {
    let words: Vec<_> = env::args_os().skip(1).take_while(|word| word != "--").collect();
    let is_run =
        |command: &[&str]| words.get(..command.len()).is_some_and(|start| start == command);
    let wants_json = words.iter().any(|word| word == "--json") && !pane::is_asking();
    if wants_json || FOR_PROGRAMS.into_iter().any(is_run) {
        Language::ENGLISH
    } else {
        language::of_user()
    }
}
