//! Why a call was not run, and the one action that clears it.

use super::{Fault, MARK, Mistake, Remedy, brief, constraint};
use crate::state::{Constraint, Session, Task};
use crate::text::{ends, excerpt};
use intent_review_rules::breach::Chain;
use intent_review_rules::{Breach, Deed, Rule, Severity, TooLarge};
use intent_review_words::{phrase, tr};
use std::fmt;

/// A denial spells out this many findings. More would only bury the first.
const SHOWN: usize = 5;

const APOSTROPHE: &str = "An apostrophe in the text ends its single quotes early. Write it as '\\'', or give a submission's JSON as a heredoc: <<'EOF' after the review id, the JSON on the next line, then EOF.";

pub enum Denial {
    /// A review is open.
    Gate {
        tool: String,
    },
    /// The denial itself carries a brief that the model must read first.
    ReadBrief,
    /// Another call of the same response was denied with the brief.
    ReadSibling,
    TooLarge(TooLarge),
    Tampering(Breach),
    Breaks(Vec<Finding>, Remedy),
    /// One of the agent's own commands was wrong. `apostrophe` says that one is the likely cause.
    Rejected {
        rejection: Rejection,
        apostrophe: bool,
    },
    /// One of the agent's own commands was part of a larger one.
    Embedded {
        apostrophe: bool,
        review: Option<String>,
    },
    Fault(Fault),
}

/// One rule that a call breaks.
#[derive(Clone)]
pub struct Finding {
    pub constraint: Constraint,
    pub rule: Rule,
    pub severity: Severity,
    pub objection: Objection,
}

#[derive(Clone)]
pub enum Objection {
    Breach(Breach),
    Flagged {
        call: String,
        policy: String,
        reason: String,
    },
    /// The policy could not be run. There is no cause where the host runs no policies at all.
    PolicyFailed {
        call: String,
        policy: String,
        cause: Option<String>,
    },
}

/// Why one of the agent's own commands was not carried out.
#[derive(Clone)]
pub enum Rejection {
    NotMainAgent,
    Submission { cause: Mistake, open_review: Option<String> },
    Task(Mistake),
    TooManyTasks { limit: usize, open: Vec<Task> },
    NoSuchTask { open: Vec<Task> },
    DutyUsage,
    NoSuchDuty { name: String, duties: Vec<String> },
}

impl Denial {
    /// Whether its words already tell the model which review to submit.
    pub fn names_review(&self) -> bool {
        matches!(
            self,
            Self::Gate { .. }
                | Self::Embedded { review: Some(_), .. }
                | Self::Rejected { rejection: Rejection::Submission { .. }, .. }
        )
    }

    pub fn words(&self, session: &Session) -> String {
        let words = match self {
            Self::Gate { tool } => {
                format!("{} is paused: {}", excerpt(tool, 80), brief::unreviewed(session))
            }
            Self::ReadBrief => "This call was not run, so that you read the above first. Repeat \
             it if it still fits."
                .into(),
            Self::ReadSibling => "This call was not run. Read the constraints that came with the \
             call before it, then repeat it if it still fits."
                .into(),
            Self::TooLarge(cause) => {
                format!("Nothing was run, because {cause}.")
            }
            Self::Tampering(Breach { what: Deed::RunsUsersCommand { command }, .. })
                if command.starts_with("task ") =>
            {
                format!(
                    "`intent-review {command}` was not run, because only the user can respond to a task. If \
                     the task is settled or no longer needed, close it with: intent-review task withdraw N"
                )
            }
            Self::Tampering(breach) => format!(
                "`{}` {}{}. Only the user may change intent-review's files or settings. If that is \
                 needed, ask them to do it.",
                excerpt(&breach.part, 200),
                breach.via,
                excerpt(&breach.what.to_string(), 300)
            ),
            Self::Breaks(findings, remedy) => {
                return format!("{}\n{}", explain(findings), remedy.words(gravest(findings)));
            }
            Self::Rejected { rejection, apostrophe: true } => format!("{rejection}\n{APOSTROPHE}"),
            Self::Rejected { rejection, apostrophe: false } => rejection.to_string(),
            Self::Embedded { apostrophe, review } => {
                let advice = match apostrophe {
                    true => APOSTROPHE,
                    false => {
                        "An intent-review command must be a shell call of its own: no cd, &&, ;, \
                         pipe, redirect or variable. Put text in single quotes or a quoted \
                         heredoc. Other commands can be separate calls in the same response."
                    }
                };
                let open = |id| format!(" The open review is: intent-review submit {id}");
                let open = review.as_ref().map(open).unwrap_or_default();
                format!("Nothing was run or recorded. {advice}{open}")
            }
            Self::Fault(fault) => format!(
                "This call was not run, and retrying will not help. Tell the user: {}",
                fault.with_way_out()
            ),
        };
        format!("{MARK} {words}")
    }
}

impl Objection {
    /// The part of the call that breaks the rule.
    fn part(&self) -> &str {
        match self {
            Self::Breach(breach) => &breach.part,
            Self::Flagged { call, .. } | Self::PolicyFailed { call, .. } => call,
        }
    }

    /// What that part does, as the rest of a sentence.
    pub fn what(&self) -> String {
        match self {
            Self::Breach(breach) => format!("{}{}", breach.via, breach.what),
            Self::Flagged { policy, reason, .. } => {
                tr!("is flagged by policy {policy}: {reason}")
            }
            Self::PolicyFailed { policy, cause, .. } => tr!(
                "could not be judged by policy {policy}: {}",
                cause.as_deref().unwrap_or(phrase!("this host runs no policies"))
            ),
        }
    }
}

fn gravest(findings: &[Finding]) -> Severity {
    findings.first().map_or(Severity::Warn, |finding| finding.severity)
}

/// The user's words, the part of the call that breaks them, and what is still possible. Claude Code
/// shows the user only the first line, so the first constraint is on it.
pub fn explain(findings: &[Finding]) -> String {
    let lead = match gravest(findings) {
        Severity::Deny => format!("{MARK} Not run: it breaks a constraint."),
        Severity::Ask => format!("{MARK} Not run: it requires the user's approval."),
        Severity::Warn => "This call may go against a constraint.".to_owned(),
    };
    let one = |finding: &Finding| {
        let words = ends(&constraint::words(&finding.constraint), 4000);
        format!("{}: {words}\n{} {}", finding.constraint.id, finding.deed(), finding.rule.remains())
    };
    format!("{lead} {}", findings.iter().take(SHOWN).map(one).collect::<Vec<_>>().join("\n"))
}

/// The result of `check` for a call that passes. A rule that cannot work may be why it does.
pub fn no_breach(constraints: &[Constraint]) -> String {
    let duds = constraints
        .iter()
        .filter_map(|one| Some(tr!("\nWarning: {}.", constraint::dud(one)?.cause)));
    tr!("No rule is broken.{}", duds.take(SHOWN).collect::<String>())
}

/// What the harness puts to the user, who can then allow the call or refuse it.
pub fn question(findings: &[Finding]) -> String {
    let one = |finding: &Finding| {
        let Constraint { id, text, .. } = &finding.constraint;
        format!("{id}: {}\n{}", excerpt(text, 300), finding.deed())
    };
    let asking = findings.iter().filter(|finding| finding.severity == Severity::Ask);
    tr!(
        "{MARK} You wanted to be asked first. {}",
        asking.take(SHOWN).map(one).collect::<Vec<_>>().join("\n")
    )
}

impl Finding {
    fn deed(&self) -> String {
        // The deed comes after the chain of scripts, so the chain must not use up its room.
        let is_chained =
            matches!(&self.objection, Objection::Breach(breach) if !breach.via.0.is_empty());
        let room = 600 + if is_chained { Chain::MAX_CHARACTERS } else { 0 };
        tr!("`{}` {}.", excerpt(self.objection.part(), 200), excerpt(&self.objection.what(), room))
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotMainAgent => {
                f.write_str("Only the main agent can do that. Put it in your report instead.")
            }
            Self::Submission { cause, open_review } => {
                writeln!(f, "Review rejected, and nothing was recorded: {cause}")?;
                if matches!(cause, Mistake::SubmitUsage | Mistake::ListIsNotJson(_)) {
                    writeln!(f, "A list looks like this: '{}'", brief::EXAMPLE)?;
                }
                match open_review {
                    Some(id) => write!(f, "Send: intent-review submit {id}"),
                    None if matches!(cause, Mistake::Entries(_)) => {
                        f.write_str("No review is open, so you may also carry on without it.")
                    }
                    None => f.write_str("No review is open, so carry on."),
                }
            }
            Self::Task(cause) => write!(
                f,
                "The task was not assigned: {cause}.\nintent-review task assign --kind \
                 do|answer|choose --title T --why W [--done-when D] [--option O]..."
            ),
            Self::TooManyTasks { limit, open } => write!(
                f,
                "The task was not assigned: at most {limit} may be open. Withdraw one with \
                 `intent-review task withdraw N`, or wait.\n{}",
                brief::open_tasks(open)
            ),
            Self::NoSuchTask { open } => write!(
                f,
                "Give the number of one open task: intent-review task withdraw N\n{}",
                brief::open_tasks(open)
            ),
            Self::DutyUsage => f.write_str(
                "Give only the duty's name; the time is recorded for you: intent-review duty done \
                 NAME",
            ),
            Self::NoSuchDuty { name, duties } => write!(
                f,
                "There is no duty `{}`. The duties are: {}",
                excerpt(name, 64),
                excerpt(&duties.join(", "), 500)
            ),
        }
    }
}
