//! The text in a call's result, which each harness and tool shapes in its own way.

use super::json::{self, Json};
use intent_review_tree::Mask;

/// The component is given this many bytes of a result. Harnesses show the model far fewer.
const LONGEST_TEXT: usize = 2 << 20;

/// Every string in the result, each starting on a line of its own.
pub(crate) fn text(result: &Json) -> String {
    let mut text = String::new();
    for (number, string) in json::strings(result.as_text()).enumerate() {
        text.extend([if number > 0 { "\n" } else { "" }, &string]);
        if text.len() >= LONGEST_TEXT {
            break;
        }
    }
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text
}

pub(super) fn masked(result: &Json, mask: &Mask) -> Json {
    let replacements = || mask.replacements.iter();
    result.with_strings(|text| replacements().fold(text, |text, (old, new)| text.replace(old, new)))
}
