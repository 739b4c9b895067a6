//! The text in a call's result, which each harness and tool shapes in its own way.

use super::json;
use intent_review_tree::Mask;
use serde_json::Value;

/// The component is given this many bytes of a result. Harnesses show the model far fewer.
const LONGEST_TEXT: usize = 2 << 20;

/// Every string in the result, which is JSON text, each starting on a line of its own.
pub(crate) fn text(result: &str) -> String {
    let mut text = String::new();
    for (number, string) in json::strings(result).enumerate() {
        text.extend([if number > 0 { "\n" } else { "" }, &string]);
        if text.len() >= LONGEST_TEXT {
            break;
        }
    }
    text.truncate(text.floor_char_boundary(LONGEST_TEXT));
    text
}

pub(super) fn masked(result: Value, mask: &Mask) -> Value {
    match result {
        Value::String(text) => mask
            .replacements
            .iter()
            .fold(text, |text, (hidden, shown)| text.replace(hidden, shown))
            .into(),
        Value::Array(values) => values.into_iter().map(|value| masked(value, mask)).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, masked(value, mask))).collect()
        }
        other => other,
    }
}
