//! `content` stops a call that adds text that matches a regular expression.
//!
//! With `paths` it looks only at those files. Without them it looks at every file, and at messages such as a commit's.

use super::field::{Field, Holds, PATHS, Paths};
use super::kind::{Case, Forbids, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::effects::{Fact, Touch};
use crate::judge::paths;
use crate::judge::search::{self, Search};
use crate::refusal::Flaw;
use serde::Deserialize;

const PATTERN: Field = Field {
    name: "pattern",
    required: true,
    shape: r#"a regular expression, such as "(?i)co-authored-by""#,
    hint: "regex",
    holds: Holds::Text(|pattern| {
        search::compile(pattern).map(drop).map_err(|error| Flaw::BadRegex(error.to_string()))
    }),
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Content {
    pattern: String,
    paths: Paths,
}

impl RuleKind for Content {
    fn help() -> Help {
        Help {
            name: "content",
            fields: &[PATTERN, Field { required: false, ..PATHS }],
            in_brief: true,
            example: Example::shell(
                r#"{"kind": "content", "pattern": "(?i)co-authored-by"}"#,
                "git commit -m 'Co-Authored-By: a model'",
            ),
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        if search::compile(&self.pattern).is_ok_and(|regex| regex.is_match("")) {
            return Err(PATTERN.refuse(&self.pattern, Flaw::MatchesEmptyText));
        }
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let Case { effects, site, .. } = case;
        let (everywhere, set) = (self.paths.is_empty(), self.paths.at(site));
        let written: Vec<&Touch> = effects
            .changes()
            .filter(|touch| touch.change.is_some())
            .filter(|touch| everywhere || paths::concerns(&set, touch, site))
            .collect();
        let search = Search::new(&self.pattern);
        let in_file = written.iter().find_map(|touch| {
            let text = search.added_by(touch, site)?;
            Some(Breach::new(
                &touch.origin,
                Deed::AddsText { text, file: site.target(touch.files.path().as_str()) },
            ))
        });
        in_file.or_else(|| {
            effects.notes.iter().filter(|_| everywhere).find_map(|note| {
                let Fact::Message(message) = &note.fact else { return None };
                let text = search.new_match(message, "")?;
                Some(Breach::new(&note.origin, Deed::SendsText { text }))
            })
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::Text { pattern: &self.pattern, paths: &self.paths }
    }

    fn needs(&self) -> Needs<'_> {
        Needs::Nothing
    }

    fn covers(&self) -> String {
        let Self { pattern, paths } = self;
        if paths.is_empty() {
            format!("adding text that matches /{pattern}/")
        } else {
            format!("adding text that matches /{pattern}/ to {paths}")
        }
    }

    fn remains(&self) -> String {
        "You can still make this call without that text.".to_owned()
    }
}
