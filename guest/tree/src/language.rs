//! The question about the user's language.

use crate::Question;
use serde::{Deserialize, Serialize};

/// Which language should the user be addressed in? Without an answer, it is English.
#[derive(Serialize, Deserialize)]
pub struct Language {}

impl Question for Language {
    const NAME: &'static str = "language";
    type Answer = Preference;
}

/// Each language is a tag such as `ko`, or a locale such as `ko_KR.UTF-8`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preference {
    /// The user has asked for this one, so it wins over the language that they write in.
    pub chosen: Option<String>,
    /// The language of their system, which applies unless they write in another one than English.
    pub locale: Option<String>,
}
