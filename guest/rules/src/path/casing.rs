//! Compares names as a disk does. A Mac's disk usually takes `Data` and `data` for one name, and Linux's for two.

use super::{composed, glob, same_name};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// What a disk makes of the case of letters. Composed and decomposed text are the same name either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Casing {
    #[default]
    Matters,
    Ignored,
}

impl Casing {
    pub fn ignored_if(is_ignored: bool) -> Self {
        if is_ignored { Self::Ignored } else { Self::Matters }
    }

    /// The form that all spellings of a name or a path share.
    pub fn key(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Matters => composed(text),
            Self::Ignored if !text.is_ascii() => {
                // Some letters have two small forms, such as `σ` and `ς`, which share their capital.
                let text = composed(text);
                let letters =
                    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
                Cow::Owned(composed(&letters.collect::<String>()).into_owned())
            }
            Self::Ignored if text.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                Cow::Owned(text.to_ascii_lowercase())
            }
            Self::Ignored => Cow::Borrowed(text),
        }
    }

    /// Whether two spellings name the same file in one folder.
    pub fn same(self, one: &str, other: &str) -> bool {
        match self {
            Self::Matters => same_name(one, other),
            Self::Ignored if one.is_ascii() && other.is_ascii() => one.eq_ignore_ascii_case(other),
            Self::Ignored => self.key(one) == self.key(other),
        }
    }

    /// Whether one file name matches one segment of a glob.
    pub(crate) fn matches(self, segment: &str, name: &str) -> bool {
        // The keys alone would not do, because `[!A-Z]` would become `[!a-z]`.
        let by_keys = || match (self.key(segment), self.key(name)) {
            (own, other) if own == segment && other == name => false,
            (own, other) => glob::name_matches(&own, &other),
        };
        glob::name_matches(segment, name) || (self == Self::Ignored && by_keys())
    }

    /// `path` relative to `folder`, if it is that folder or lies in it.
    pub fn within<'a>(self, folder: &str, path: &'a str) -> Option<&'a str> {
        if folder.is_empty() {
            return Some(path);
        }
        let folder = folder.trim_end_matches('/');
        // Every path rule asks this many times, and mostly the bytes settle it.
        let by_bytes = path.split_at_checked(folder.len()).and_then(|(start, rest)| {
            let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
            self.same(start, folder).then_some(rest)
        });
        if by_bytes.is_some() || (folder.is_ascii() && path.is_ascii()) {
            return by_bytes;
        }
        let mut rest = Some(path);
        for name in folder.split('/') {
            let mut pieces = rest?.splitn(2, '/');
            pieces.next().filter(|first| self.same(first, name))?;
            rest = pieces.next();
        }
        Some(rest.unwrap_or_default())
    }
}
