//! Entries and rules as the examples that a model or a user may copy.

use crate::text::visible;
use serde_json::Value;

/// These come first and in this order, as they do in the manual.
const LEADING: [&str; 5] = ["op", "id", "kind", "text", "source_quote"];

/// The value as JSON on one line.
pub fn example(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(example).collect::<Vec<_>>().join(","))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(name, _)| {
                LEADING.iter().position(|it| it == name).unwrap_or(LEADING.len())
            });
            let field = |(name, value): (&String, _)| {
                format!("{}:{}", example(&name.as_str().into()), example(value))
            };
            format!("{{{}}}", fields.into_iter().map(field).collect::<Vec<_>>().join(","))
        }
        plain => visible(&plain.to_string()),
    }
}

/// The shell command that submits these entries.
pub fn submission(review: &str, entries: &Value) -> String {
    format!("intent-review submit {review} '{}'", example(entries).replace('\'', r"'\''"))
}
