//! A harness's JSON settings, edited so that the user's layout and comments stay as they are.

use crate::install::problem::{Problem, Result};
use intent_review_words::{phrase, tr};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;
use std::fmt::Display;
use std::path::{Path, PathBuf};

const BOM: &str = "\u{feff}";

/// What a harness accepts beyond plain JSON.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub bom: bool,
    pub comments: bool,
}

impl Dialect {
    /// Says why the harness cannot read `text`, if it cannot. Our own parser accepts more.
    pub fn objection(self, text: &str) -> Option<String> {
        if text.starts_with(BOM) && !self.bom {
            return Some(phrase!("it starts with a byte order mark").into());
        }
        jsonc_parser::parse_to_value(text.trim_start_matches(BOM), &options(self.comments, false))
            .err()
            .map(located)
    }
}

fn options(allow_comments: bool, allow_trailing_commas: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn located(error: jsonc_parser::errors::ParseError) -> String {
    tr!("line {}, column {}: {}", error.line_display(), error.column_display(), error.kind())
}

pub(crate) struct Settings {
    path: PathBuf,
    bom: bool,
    root: CstRootNode,
    pub object: CstObject,
}

impl Settings {
    /// `None` stands for a file that does not exist yet.
    pub fn parse(path: &Path, text: Option<&str>) -> Result<Self> {
        let text = text.unwrap_or("{}\n");
        let root = CstRootNode::parse(text.strip_prefix(BOM).unwrap_or(text), &options(true, true))
            .map_err(|error| refusal(path, located(error)))?;
        let object = root
            .object_value_or_create()
            .ok_or_else(|| refusal(path, phrase!("it does not hold a JSON object")))?;
        Ok(Self { path: path.to_owned(), bom: text.starts_with(BOM), root, object })
    }

    /// Fails if no harness could read the file. We add nothing to such a file until the user has
    /// fixed it.
    pub fn require_readable(path: &Path) -> Result<()> {
        let any_harness = Dialect { bom: true, comments: true };
        let objection =
            crate::install::setup::read(path)?.and_then(|text| any_harness.objection(&text));
        objection.map_or(Ok(()), |cause| Err(refusal(path, cause)))
    }

    /// Reads the values in a file. The result is null if there is no file.
    pub fn values(path: &Path) -> Result<Value> {
        let Some(text) = crate::install::setup::read(path)? else { return Ok(Value::Null) };
        Ok(Self::parse(path, Some(&text))?.object.to_serde_value().unwrap_or_default())
    }

    pub fn text(&self) -> String {
        format!("{}{}", if self.bom { BOM } else { "" }, self.root)
    }

    pub fn refuse(&self, cause: impl Display) -> Problem {
        refusal(&self.path, cause)
    }

    /// Fails if `key` appears twice. The harness would use the last one, and our edit would go to
    /// the first.
    pub fn require_single(&self, object: &CstObject, key: &str) -> Result<()> {
        let count = object
            .properties()
            .iter()
            .filter(|found| found.decoded_name().as_deref() == Some(key))
            .count();
        if count > 1 {
            Err(self.refuse(tr!("the key \"{key}\" appears {count} times")))
        } else {
            Ok(())
        }
    }
}

fn refusal(path: &Path, cause: impl Display) -> Problem {
    let hint = phrase!("the file was not changed; fix it, then run the same command again");
    Problem::new(tr!("cannot use {}", path.display()), cause, hint)
}

/// Whether an object or array holds neither a value nor a comment.
pub(crate) fn is_bare(node: &CstNode) -> bool {
    node.children()
        .iter()
        .all(|child| child.is_token() || child.is_whitespace() || child.is_newline())
}

/// The text of a new file. Keys stay in the order given.
pub(crate) fn render(value: CstInputValue) -> String {
    CstRootNode::parse("", &options(false, false)).map_or_else(located, |root| {
        root.set_value(value);
        root.to_string()
    })
}
