//! JSON from a harness that may be too large to build.
//!
//! A tool's result such as `[{"a":0},{"a":1},…]` takes about a hundred times its length as a
//! [`Value`]. So it is kept as text, and built only where it is read and only if it has few values.

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use std::fmt;

/// This many values take at most about 130 MB when they are built.
pub const MOST_VALUES: usize = 200_000;

/// It is `None` for `null`, and for a field that is absent.
#[derive(Default, Deserialize)]
pub struct Json(Option<Box<RawValue>>);

impl Json {
    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn as_text(&self) -> &str {
        self.0.as_ref().map_or("null", |raw| raw.get())
    }

    /// Returns `None` if it has too many values, or is nested too deeply.
    pub fn build(&self) -> Option<Value> {
        let text = self.as_text();
        has_few_values(text).then(|| serde_json::from_str(text).ok())?
    }

    /// Like [`Self::build`], but gives `null` for too many values. It is for a text or a flag, or for
    /// the result of a tool that asks the user. Any other result may be large, so take a [`Self::field`].
    pub fn value(&self) -> Value {
        self.build().unwrap_or_default()
    }

    /// One field of an object. The others are skipped, however large they are.
    pub fn field(&self, name: &str) -> Self {
        let mut reader = serde_json::Deserializer::from_str(self.as_text());
        reader.deserialize_map(Field(name)).unwrap_or_default()
    }

    /// The same JSON, with each string other than a key put through `change`.
    pub fn with_strings(&self, change: impl Fn(String) -> String) -> Self {
        let (mut changed, mut rest) = (String::new(), self.as_text());
        for piece in values(rest) {
            changed += &rest[..rest.len() - piece.after.len() - piece.string.len()];
            changed += &Value::from(change(piece.text())).to_string();
            rest = piece.after;
        }
        Self(RawValue::from_string(changed + rest).ok())
    }
}

struct Field<'a>(&'a str);

impl<'de> Visitor<'de> for Field<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let mut found = Json::default();
        while let Some(name) = fields.next_key::<String>()? {
            if name == self.0 {
                found = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(found)
    }
}

/// The strings in valid JSON, in their order and without the keys.
pub fn strings(json: &str) -> impl Iterator<Item = String> {
    values(json).map(|piece| piece.text())
}

fn values(json: &str) -> impl Iterator<Item = Piece<'_>> {
    pieces(json).filter(|piece| !piece.after.trim_start().starts_with(':'))
}

fn has_few_values(json: &str) -> bool {
    let count = |text: &str| text.bytes().filter(|byte| b",[{".contains(byte)).count();
    let in_strings = || pieces(json).map(|piece| count(piece.string)).sum::<usize>();
    json.len() <= MOST_VALUES || count(json) - in_strings() <= MOST_VALUES
}

/// A string with its quotes, and all the text that follows it.
struct Piece<'a> {
    string: &'a str,
    after: &'a str,
}

impl Piece<'_> {
    fn text(&self) -> String {
        serde_json::from_str(self.string).unwrap_or_default()
    }
}

fn pieces(mut json: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let from_quote = &json[json.find('"')?..];
        let mut reader = serde_json::Deserializer::from_str(from_quote).into_iter::<IgnoredAny>();
        reader.next()?.ok()?;
        let (string, after) = from_quote.split_at(reader.byte_offset());
        json = after;
        Some(Piece { string, after })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn strings_are_found_at_any_depth_and_keys_are_not() {
        let text = r#"{"a" : "x\"y:", "b": [1, "", {"c": "한\uAE00"}], "d": "\\"}"#;
        assert_eq!(strings(text).collect::<Vec<_>>(), ["x\"y:", "", "한글", "\\"]);
        let deep = "[".repeat(100_000) + "\"inside\"" + &"]".repeat(100_000);
        assert_eq!(strings(json(&deep).as_text()).collect::<Vec<_>>(), ["inside"]);
    }

    #[test]
    fn a_field_is_read_and_strings_are_changed_beside_too_many_values() {
        let many = vec!["0"; 2 * MOST_VALUES].join(",");
        let whole = json(&format!(r#"{{"rows": [{many}], "a": "a\"", "b": {{"a": "inner"}}}}"#));
        assert_eq!(whole.field("a").value(), "a\"");
        assert_eq!(whole.field("rows").field("a").value(), Value::Null);
        let changed = whole.with_strings(|text| text.to_uppercase());
        assert_eq!(
            changed.as_text(),
            whole.as_text().replace("a\\", "A\\").replace("inner", "INNER")
        );
    }

    #[test]
    fn only_values_count_toward_the_limit() {
        let list = |count| format!("[{}]", vec!["0"; count].join(","));
        assert_eq!(json(&list(MOST_VALUES)).value()[MOST_VALUES - 1], 0);
        assert_eq!(json(&list(MOST_VALUES + 1)).build(), None);
        let as_string = Value::from(list(2 * MOST_VALUES));
        assert_eq!(json(&as_string.to_string()).build(), Some(as_string));
    }
}
