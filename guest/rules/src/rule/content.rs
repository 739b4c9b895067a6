//! `content` stops a call that adds text that matches a regular expression or, with `require`, that lacks such text.
//!
//! `in` says where it looks. Without that, it looks at the files in `paths`, or else at every file and message.

use super::field::{Field, Holds, PATHS, regex};
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::breach::{Breach, Deed};
use crate::effects::{Change, Extent, Fact, Message, Touch, Venue};
use crate::judge::paths;
use crate::judge::search::Search;
use crate::manifest::edit;
use crate::path::Paths;
use crate::text::UNKNOWN;
use crate::{Refusal, Site};
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

const PATTERN: Field = Field {
    name: "pattern",
    required: true,
    shape: mark!("shape" => r#"a regular expression, such as "(?i)co-authored-by""#),
    holds: Holds::Text(regex),
};

const IN: Field = Field {
    name: "in",
    required: false,
    shape: mark!("shape" => r#"a list of one or more of "files", "commits", "pull-requests" and "reply""#),
    holds: Holds::Text(|_| Ok(())),
};

const REQUIRE: Field = Field {
    name: "require",
    required: false,
    shape: mark!("shape" => "true or false"),
    holds: Holds::Other,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Content {
    pattern: String,
    paths: Paths,
    #[serde(rename = "in")]
    places: Vec<Place>,
    require: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Place {
    Files,
    Commits,
    PullRequests,
    Reply,
}

impl Content {
    /// Whether the agent's reply breaks the rule. The text is the part that does, or empty if something is lacking.
    pub fn broken_by_reply(&self, reply: &str) -> Option<String> {
        let search = Search::new(&self.pattern);
        match self.require {
            true => (!reply.trim().is_empty() && !search.is_in(reply)).then(String::new),
            false => search.new_match(reply, "").map(|found| crate::text::shorten(&found)),
        }
    }

    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    pub(super) fn is_only_on_reply(&self) -> bool {
        self.places.iter().all(|place| *place == Place::Reply)
    }

    fn is_on_files(&self) -> bool {
        self.places.is_empty() || self.places.contains(&Place::Files)
    }

    fn is_on(&self, venue: Venue) -> bool {
        match venue {
            _ if self.places.is_empty() => self.paths.is_empty(),
            Venue::Commit => self.places.contains(&Place::Commits),
            Venue::PullRequest => self.places.contains(&Place::PullRequests),
            Venue::Other => false,
        }
    }

    pub(crate) fn broken_by_message(&self, message: &Message, search: &Search) -> Option<Deed> {
        let Message { text, venue, extent } = message;
        if !self.is_on(*venue) {
            return None;
        }
        if !self.require {
            return Some(Deed::SendsText { text: search.new_match(text, "")? });
        }
        let is_whole = match extent {
            Extent::Whole => true,
            Extent::Unsigned => !self.pattern.to_lowercase().contains("signed"),
            Extent::Part => false,
        };
        let lacks = is_whole && !text.contains(UNKNOWN) && !search.is_in(text);
        lacks.then(|| Deed::SendsMessageWithout { pattern: self.pattern.clone() })
    }

    fn broken_by_write(&self, touch: &Touch, search: &Search, site: &Site) -> Option<Deed> {
        let path = touch.files.path();
        let file = site.target(path.as_str());
        if !self.require {
            return Some(Deed::AddsText { text: search.added_by(touch, site)?, file });
        }
        let change = touch.change.as_ref().filter(|_| !site.is_scratch(path.as_str()))?;
        if matches!(change, Change::Whole(text) if search.is_in(text)) {
            return None;
        }
        let before = site.disk.read(path.as_str());
        let after =
            edit::applied(before.as_deref(), change).filter(|text| !text.contains(UNKNOWN))?;
        search
            .is_lost(before.as_deref(), &after)
            .then(|| Deed::LeavesFileWithout { file, pattern: self.pattern.clone() })
    }
}

impl RuleKind for Content {
    fn help() -> Help {
        Help {
            name: "content",
            fields: &[PATTERN, Field { required: false, ..PATHS }, IN, REQUIRE],
            brief: Some(
                "pattern (regex), paths?, in? (any of files, commits, pull-requests, reply), require?:true (must match)",
            ),
            example: Example::shell(
                r#"{"kind": "content", "pattern": "(?i)co-authored-by"}"#,
                "git commit -m 'Co-Authored-By: a model'",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.require && self.places.is_empty() && self.paths.is_empty() {
            return Err(Refusal::OnlyWith {
                field: REQUIRE.name,
                other: mark!("shape" => r#""in" or "paths", which say what must match"#),
            });
        }
        if !self.paths.is_empty() && !self.is_on_files() {
            return Err(Refusal::OnlyWith {
                field: PATHS.name,
                other: mark!("shape" => r#""files" in "in""#),
            });
        }
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let Case { effects, site, .. } = case;
        let written: Vec<&Touch> = effects
            .changes()
            .filter(|touch| touch.change.is_some() && self.is_on_files())
            .filter(|touch| self.paths.is_empty() || paths::concerns(&self.paths, touch, site))
            .collect();
        let search = Search::new(&self.pattern);
        let in_file = written.iter().find_map(|touch| {
            Some(Breach::new(&touch.origin, self.broken_by_write(touch, &search, site)?))
        });
        in_file.or_else(|| {
            effects.notes.iter().find_map(|note| {
                let Fact::Message(message) = &note.fact else { return None };
                Some(Breach::new(&note.origin, self.broken_by_message(message, &search)?))
            })
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        let Self { pattern, paths, .. } = self;
        match (self.is_on_files(), self.require) {
            (false, _) => Forbids::NothingThatShows,
            (true, false) => Forbids::Text { pattern, paths },
            (true, true) => Forbids::LackOfText { pattern, paths },
        }
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        if self.is_on(Venue::Commit) { InGit::Messages(self) } else { InGit::Nothing }
    }

    fn needs(&self) -> Needs<'_> {
        Needs { reply: self.places.contains(&Place::Reply).then_some(self), ..Needs::default() }
    }

    fn covers(&self) -> String {
        let Self { pattern, paths, .. } = self;
        let name = |place: &Place| match place {
            Place::Files if paths.is_empty() => phrase!("files").to_owned(),
            Place::Files => paths.to_string(),
            Place::Commits => phrase!("commit messages").to_owned(),
            Place::PullRequests => phrase!("pull requests").to_owned(),
            Place::Reply if self.is_only_on_reply() => phrase!("a reply").to_owned(),
            Place::Reply => phrase!("a reply, which is only sent back once").to_owned(),
        };
        let mut places = self.places.clone();
        places.sort_by_key(|place| *place == Place::Reply);
        let places = match places.is_empty() {
            true => paths.to_string(),
            false => places.iter().map(name).collect::<Vec<_>>().join(phrase!(" or ")),
        };
        match (self.require, self.places.is_empty()) {
            (true, _) => tr!("leaving out text that matches /{pattern}/ in {places}"),
            (false, false) => tr!("text that matches /{pattern}/ in {places}"),
            (false, true) if paths.is_empty() => tr!("adding text that matches /{pattern}/"),
            (false, true) => tr!("adding text that matches /{pattern}/ to {paths}"),
        }
    }

    fn remains(&self) -> String {
        let with = if self.require { "with such" } else { "without that" };
        format!("You can still make this call {with} text.")
    }
}
