//! `tool` stops every call of a tool whose name matches one of the given globs, in upper or lower case.

use super::field::{Field, Holds};
use super::kind::{Case, Forbids, InGit, Needs, RuleKind};
use super::{Example, Help};
use crate::Refusal;
use crate::breach::{Breach, Deed};
use crate::path::glob;
use crate::text::shorten;
use crate::{Action, Call};
use intent_review_words::{mark, phrase, tr};
use serde::Deserialize;

const TOOLS: Field = Field {
    name: "tools",
    required: true,
    shape: mark!("shape" => r#"a list of one or more tool names or globs, such as ["mcp__gmail__send*"]"#),
    holds: Holds::Tools,
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tool {
    tools: Vec<String>,
}

impl RuleKind for Tool {
    fn help() -> Help {
        Help {
            name: "tool",
            fields: &[TOOLS],
            brief: Some("tools (globs)"),
            example: Example {
                rule: r#"{"kind": "tool", "tools": ["mcp__gmail__send*"]}"#,
                stops: Call {
                    tool: "mcp__gmail__send_email",
                    cwd: ".",
                    action: Action::Other("{}"),
                },
            },
        }
    }

    fn check(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn judge(&self, case: &Case) -> Option<Breach> {
        let tool = case.call.tool;
        let name = tool.to_ascii_lowercase();
        let listed =
            self.tools.iter().any(|glob| glob::name_matches(&glob.to_ascii_lowercase(), &name));
        listed.then(|| Breach {
            part: shorten(tool),
            via: Default::default(),
            what: Deed::UsesTool { tool: tool.to_owned() },
        })
    }

    fn forbids(&self) -> Forbids<'_> {
        Forbids::NothingThatShows
    }

    fn forbids_in_git(&self) -> InGit<'_> {
        InGit::Nothing
    }

    fn needs(&self) -> Needs<'_> {
        Needs::default()
    }

    fn covers(&self) -> String {
        tr!("using the tool {}", self.tools.join(phrase!(" or ")))
    }

    fn remains(&self) -> String {
        "You can still use other tools, but not to the same end.".to_owned()
    }
}
