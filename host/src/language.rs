//! Finds out which language the user wants to read.

use crate::DataDir;
use crate::sys::fs::read_file;
use intent_review_tree::Preference;
use intent_review_words::Language;
use serde::Deserialize;
use std::env;

pub(crate) const VARIABLE: &str = "INTENT_REVIEW_LANG";
/// POSIX takes the first of these that is set.
const LOCALE: [&str; 3] = ["LC_ALL", "LC_MESSAGES", "LANG"];
const MOST_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct GlobalFile {
    language: Option<String>,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The component reads the same file, and tells the user what is wrong with it.
fn setting(data: &DataDir) -> Option<String> {
    let (bytes, _) = read_file(data.global_config()?, MOST_BYTES).ok()?;
    toml::from_slice::<GlobalFile>(&bytes).ok()?.language
}

pub(crate) fn preference(data: Option<&DataDir>) -> Preference {
    Preference {
        chosen: variable(VARIABLE).or_else(|| setting(data?)),
        locale: LOCALE.into_iter().find_map(variable),
    }
}

/// The language for text that the host words itself.
pub(crate) fn of_user() -> Language {
    let Preference { chosen, locale } = preference(DataDir::from_env().ok().as_ref());
    chosen.or(locale).and_then(|name| Language::named(&name)).unwrap_or_default()
}

/// A hook speaks English, for the model, except inside this.
pub(crate) fn for_user<T>(words: impl FnOnce() -> T) -> T {
    of_user().speak(words)
}

/// The answer for a command, whose report must be in the same language as the text around it.
pub(crate) fn as_spoken() -> Preference {
    Preference { chosen: Some(Language::current().tag().into()), locale: None }
}
