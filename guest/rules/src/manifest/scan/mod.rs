//! Finds the packages in text without parsing it.
//!
//! For a list such as `requirements.txt`, or a program such as `setup.py`, this is the only way that we read the file.
//! For JSON, TOML, YAML and XML it is the fallback when there is no whole document to parse. A scanner then goes by
//! the shape of each line until it has seen which section it is in.

pub mod json;
pub mod lines;
pub mod toml;

/// Lists the packages in a text. With `generous`, a line in an unknown section counts whatever its shape.
pub type Scanner = fn(text: &str, generous: bool) -> Vec<&str>;

/// Whether a value has the shape of a version or a range.
fn is_version(value: &str) -> bool {
    let number = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let is_source = ["npm:", "github:", "git+"].iter().any(|source| value.starts_with(source));
    let numeric = number.starts_with(|c: char| c.is_ascii_digit())
        && !number.split(['.', ',']).take(1).any(|major| major.contains(char::is_alphabetic));
    numeric || is_source || matches!(value, "*" | "latest")
}

/// The name that a Python requirement starts with, and the rest of it.
pub fn requirement(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(
        text.find(|c: char| !(c.is_ascii_alphanumeric() || "-_.".contains(c)))
            .unwrap_or(text.len()),
    );
    let rest = rest.trim();
    let continues = rest.is_empty()
        || rest.starts_with(['<', '>', '=', '!', '~', '[', ';', '@', '(', '#', '\\']);
    (name.starts_with(|c: char| c.is_ascii_alphabetic()) && continues).then_some((name, rest))
}
