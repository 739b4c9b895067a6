//! JSON from a harness that may be too large to build.
//!
//! A tool's result such as `[{"a":0},{"a":1},…]` takes about a hundred times its length as a
//! [`Value`]. So it is kept as text, and built only where it is read and only if it has few values.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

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

    /// Like [`Self::build`], for a caller that looks for a part which only small results have.
    pub fn value(&self) -> Value {
        self.build().unwrap_or_default()
    }
}

/// The strings in valid JSON, in their order and without the keys.
pub fn strings(json: &str) -> impl Iterator<Item = String> {
    let values = pieces(json).filter(|piece| !piece.after.trim_start().starts_with(':'));
    values.filter_map(|piece| serde_json::from_str(piece.string).ok())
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
    fn only_values_count_toward_the_limit() {
        let list = |count| format!("[{}]", vec!["0"; count].join(","));
        assert_eq!(json(&list(MOST_VALUES)).value()[MOST_VALUES - 1], 0);
        assert_eq!(json(&list(MOST_VALUES + 1)).build(), None);
        let as_string = Value::from(list(2 * MOST_VALUES));
        assert_eq!(json(&as_string.to_string()).build(), Some(as_string));
    }
}
