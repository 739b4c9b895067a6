//! What is wrong with something that a model or a user wrote, and what to change.

use super::json;
use crate::input::config_text;
use crate::text::{ends, excerpt};
use intent_review_rules::{Correction, Refusal, Rule};
use intent_review_words::{Language, say, tr};
use serde_json::Value;
use std::fmt;

/// A corrected form that is longer than this is cut to its two ends.
const CORRECTED_BYTES: usize = 2000;

#[derive(Clone, Debug)]
pub enum Mistake {
    /// A field is missing, unknown or of the wrong type. The cause is serde's.
    Shape {
        field: Option<String>,
        cause: String,
    },
    Missing(&'static str),
    Empty(&'static str),
    TooLong {
        field: &'static str,
        length: usize,
        limit: usize,
    },
    NotAName(&'static str),
    NotADuration(String),
    RuleIsNotJson(String),
    Rule {
        number: usize,
        cause: Refusal,
        corrected: Option<Box<Correction>>,
    },
    TooManyRules {
        count: usize,
        limit: usize,
    },

    NotToml {
        line: usize,
        column: usize,
        cause: String,
    },
    LookAlike {
        line: usize,
        column: usize,
        character: char,
    },
    InEntry {
        section: &'static str,
        number: usize,
        cause: Box<Mistake>,
    },
    InlineEntries(&'static str),
    OpenTasksOutOfRange {
        limit: usize,
    },
    TooManyPins {
        limit: usize,
    },
    PinWithUntil,
    SettingIsNotGlobal(&'static str),
    LanguageIsGlobal,
    UnknownLanguage(String),
    PinIdTaken(String),
    DutyNameTaken(String),

    UnknownFlag(String),
    UnknownTaskKind,
    TaskWithoutTitle,
    TaskWithoutReason,
    OptionsWithoutChoice,
    ChoiceWithoutOptions,

    SubmitUsage,
    NoSuchReview(String),
    AnotherSessionsReview(String),
    UsedReview(String),
    ListTooLarge,
    ListIsNotJson(String),
    Entries(Vec<WrongEntry>),
    UnknownOp,
    /// `recent` says that a message that was already reviewed would have done too.
    QuoteNotFound {
        quote: String,
        recent: bool,
    },
    NoFileIsUnderReview,
    FileIsNotUnderReview {
        name: String,
        names: Vec<String>,
    },
    QuoteIsNotInFile {
        quote: String,
        file: String,
    },
    FileCannotLift,
    PolicyFromFile,
    Locked(String),
    NoSuchConstraint {
        id: String,
        ids: Vec<String>,
    },
    IdTaken {
        id: String,
        free: String,
    },
    TooManyConstraints {
        limit: usize,
    },
    NoSuchApproval(String),
    ApprovedTooEarly(String),
    /// The quote is from the message that set this constraint.
    QuoteSetIt {
        id: String,
        /// The review of that message has been submitted already.
        is_late: bool,
    },
    /// An `allow` would end at once, because this later review is open.
    UserHasWrittenSince(String),
    BadLeave(Refusal),
    /// The `commands` or `paths` of an `allow` have no bearing on this constraint's rules.
    CannotNarrow(String),
}

/// One entry of a submission that is wrong.
#[derive(Clone, Debug)]
pub struct WrongEntry {
    pub number: usize,
    pub cause: Mistake,
    pub corrected: Option<Value>,
}

impl Mistake {
    /// The refusal of the rule `written`, which has this number in its list.
    pub fn in_rule(number: usize, cause: Refusal, written: &Value) -> Self {
        Self::Rule { number, cause, corrected: Some(Box::new(Rule::corrected(written))) }
    }
}

fn corrected_form(form: &str) -> String {
    tr!(". In the right form: {}", ends(form, CORRECTED_BYTES))
}

/// `form` is how a rule is written where the faulty one was.
fn corrected_rule(
    Correction { rule, is_example }: &Correction,
    form: fn(&Value) -> String,
) -> String {
    match is_example {
        true => tr!(". Such a rule looks like {}", ends(&form(rule), CORRECTED_BYTES)),
        false => corrected_form(&form(rule)),
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The cause of an unknown field names that field already.
            Self::Shape { field: Some(field), cause } if !cause.contains(&format!("`{field}`")) => {
                write!(f, "`{}`: {}", excerpt(field, 40), excerpt(cause, 300))
            }
            Self::Shape { cause, .. } => f.write_str(&excerpt(cause, 300)),
            Self::Missing(field) => say!(f, "`{field}` is missing"),
            Self::Empty(field) => say!(f, "`{field}` is empty"),
            Self::TooLong { field, length, limit } => {
                say!(f, "`{field}` has {length} characters; the limit is {limit}")
            }
            Self::NotAName(field) => {
                say!(f, "`{field}` may hold only letters, digits, `-`, `_` and `.`")
            }
            Self::NotADuration(text) => say!(
                f,
                "`{}` is not a duration; write a whole number above 0 and one of s, m, h, d, w, \
                 such as 7d",
                excerpt(text, 40)
            ),
            Self::RuleIsNotJson(cause) => say!(f, "a rule is not valid JSON: {cause}"),
            Self::Rule { number, cause, corrected } => {
                let form = corrected.as_deref().map(|rule| corrected_rule(rule, json::example));
                say!(f, "rule {number}: {cause}{}", form.unwrap_or_default())
            }
            Self::TooManyRules { count, limit } => {
                say!(f, "{count} rules are too many; the limit is {limit}")
            }

            Self::NotToml { line, column, cause } => {
                say!(f, "line {line}, column {column}: {cause}")
            }
            Self::LookAlike { line, column, character } => {
                let code = format!("U+{:04X}", u32::from(*character));
                say!(
                    f,
                    "line {line}, column {column}: the character {code} only looks like a space or a \
                     quotation mark; type a plain one"
                )
            }
            Self::InEntry { section, number, cause } => {
                say!(f, "[[{section}]] number {number}: ")?;
                match &**cause {
                    Self::Rule { number, cause, corrected: Some(rule) } => {
                        say!(
                            f,
                            "rule {number}: {cause}{}",
                            corrected_rule(rule, config_text::inline)
                        )
                    }
                    cause => cause.fmt(f),
                }
            }
            Self::InlineEntries(section) => {
                say!(f, "write each entry under its own [[{section}]] line")
            }
            Self::OpenTasksOutOfRange { limit } => {
                say!(f, "`max_open_tasks` must be a whole number from 0 to {limit}")
            }
            Self::TooManyPins { limit } => say!(f, "at most {limit} constraints can be pinned"),
            Self::PinWithUntil => {
                say!(f, "a pinned constraint lasts until it is removed, so leave out `until`")
            }
            Self::SettingIsNotGlobal(key) => {
                say!(f, "`{key}` can be set only in a project's .intent-review/config.toml")
            }
            Self::LanguageIsGlobal => say!(
                f,
                "`language` is each user's own choice, so it can be set only in ~/.config/intent-review/config.toml"
            ),
            Self::UnknownLanguage(name) => say!(
                f,
                "there is no language `{}`; use one of {}",
                excerpt(name, 40),
                Language::choices()
            ),
            Self::PinIdTaken(id) => say!(f, "the id `{id}` is taken"),
            Self::DutyNameTaken(name) => say!(f, "there is already a duty named `{name}`"),

            // Only the model reads the rest, but for `TooManyConstraints`.
            Self::UnknownFlag(flag) => {
                write!(f, "`{}` is not one of its flags; quote each value", excerpt(flag, 40))
            }
            Self::UnknownTaskKind => f.write_str("--kind must be do, answer or choose"),
            Self::TaskWithoutTitle => f.write_str("--title is missing"),
            Self::TaskWithoutReason => {
                f.write_str("--why is missing; give the reason in one sentence")
            }
            Self::OptionsWithoutChoice => f.write_str("--option goes only with --kind choose"),
            Self::ChoiceWithoutOptions => f.write_str("--kind choose needs 2 to 4 of --option"),

            Self::SubmitUsage => f.write_str(
                "give the review id, then at most one JSON list, as one quoted argument or a \
                 heredoc.",
            ),
            Self::NoSuchReview(id) => write!(f, "there is no review `{}`.", excerpt(id, 40)),
            Self::AnotherSessionsReview(id) => {
                write!(f, "{} is another session's review.", excerpt(id, 40))
            }
            Self::UsedReview(id) => {
                write!(f, "{id} was already submitted, and the user has written since.")
            }
            Self::ListTooLarge => f.write_str("the list is larger than 1 MiB."),
            Self::ListIsNotJson(cause) => write!(f, "the list is not valid JSON: {cause}."),
            Self::Entries(entries) => {
                f.write_str("correct these entries, and send the whole list again.")?;
                entries.iter().try_for_each(|WrongEntry { number, cause, corrected }| {
                    let form =
                        corrected.as_ref().map(|entry| corrected_form(&json::example(entry)));
                    write!(f, "\n- entry {number}: {cause}{}", form.unwrap_or_default())
                })
            }
            Self::UnknownOp => f.write_str(
                "it must be an object whose `op` is add, replace, remove, mend, allow or approve",
            ),
            Self::QuoteNotFound { quote, recent } => write!(
                f,
                "`source_quote` \"{}\" is not in {}; copy the user's own words exactly",
                excerpt(quote, 80),
                if *recent { "a recent message" } else { "the user's latest message" }
            ),
            Self::NoFileIsUnderReview => f.write_str(
                "no file is under review; leave this entry out. Only the user can have a file's \
                 rules adopted, by sending `intent-review adopt`",
            ),
            Self::FileIsNotUnderReview { name, names } => write!(
                f,
                "`{}` is not under review; `source_file` must be one of: {}",
                excerpt(name, 200),
                excerpt(&names.join(", "), 1000)
            ),
            Self::QuoteIsNotInFile { quote, file } => write!(
                f,
                "`source_quote` \"{}\" is not in what you were given of {}; copy its words exactly",
                excerpt(quote, 80),
                excerpt(file, 200)
            ),
            Self::FileCannotLift => f.write_str(
                "a file can only restrict, so `source_file` goes only with `add`; anything else \
                 takes the user's word in chat",
            ),
            Self::PolicyFromFile => {
                f.write_str("a file cannot have a policy run; use another kind of rule, or none")
            }
            Self::Locked(id) => write!(
                f,
                "{id} is locked; leave it out, and tell the user that `intent-review constraint \
                 remove {id}` removes it"
            ),
            Self::NoSuchConstraint { id, ids } => write!(
                f,
                "there is no constraint {id}; the ids in use are: {}",
                excerpt(&ids.join(", "), 200)
            ),
            Self::IdTaken { id, free } => write!(
                f,
                "the id {id} is taken; use a new one such as {free}, or `replace` to change it"
            ),
            Self::TooManyConstraints { limit } => {
                say!(f, "a session holds at most {limit} constraints")
            }
            Self::NoSuchApproval(id) => write!(
                f,
                "no denied call {id} is waiting; for a call not yet tried, give its exact \
                 `command` instead. If its constraint has gone or changed, leave this entry out"
            ),
            Self::ApprovedTooEarly(id) => {
                write!(f, "that message came before {id} was waiting; ask the user")
            }
            Self::QuoteSetIt { id, is_late: false } => write!(
                f,
                "the message that set {id} cannot lift it; if it also asks for one such call now, \
                 send {{\"op\":\"approve\",\"command\":\"...\",\"source_quote\":\"...\"}} instead"
            ),
            Self::QuoteSetIt { id, is_late: true } => write!(
                f,
                "the message that set {id} cannot lift it; ask the user, or use `mend` if its \
                 rules stop more than they said"
            ),
            Self::UserHasWrittenSince(review) => {
                write!(
                    f,
                    "the user has written since; if that still allows it, submit it with {review}"
                )
            }
            Self::BadLeave(cause) => cause.fmt(f),
            Self::CannotNarrow(id) => {
                write!(f, "those `commands` or `paths` would lift none of the rules of {id}")
            }
        }
    }
}
