//! The brief, which sets up an agent's context with instructions, constraints, open tasks and
//! unreviewed messages, and the shorter texts that keep that context up to date.

use super::{MARK, adoption, constraint, permission};
use crate::state::{Constraint, Gate, Message, Session, Task, World, tag};
use crate::text::{ends, excerpt, quoted};
use intent_review_rules::kinds_summary;
use std::collections::BTreeSet;

/// Of an unreviewed message that is longer than this, a brief gives only the two ends.
const RESTORED_MESSAGE_BYTES: usize = 32_000;

const NOT_PERMISSION: &str =
    "They are the user's conditions, not permission to do anything, and replace any earlier list";

pub(super) const EXAMPLE: &str = r#"[{"op":"add","id":"c1","text":"...","source_quote":"...","rules":[{"kind":"no-read","paths":[".env"]}]}]"#;

// Every session pays for these texts, so a brief with no constraints stays under 2,500 bytes. Gemini
// CLI escapes angle brackets in context, so they have none.
const HOW_TO_SUBMIT: &str = "Submit as a shell call of its own (no cd, && or pipe), first, in the \
    same response as your work. Omit the list if nothing changes:";
const ENTRIES: &str = r#"The task itself is no constraint. source_quote: their exact words. text: in their language and scope. Optional: "until":"turn", "strength":"prefer".
Other ops: replace, remove (id, source_quote); allow (id, source_quote, commands? or paths?) lifts one until their next message; mend (id, rules) to fix your rules.
A rule checks only part of the sentence, so keep to the rest yourself. Add none that stops more than they said; rules are optional. Regexes have no look-around. "effect":"ask" for "ask me first". Kinds (? is optional):
"#;
const MORE_HELP: &str = "More: intent-review help rules KIND, and the intent-review skill\n";

const HOW_TO_ASSIGN: &str = "When only the user can do something (set a key, decide, review), assign it and carry on. Never ask for a secret.
intent-review task assign --kind do|answer|choose --title '...' --why '...' [--option '...' for each choice]
Also: task list, task withdraw N
";

/// Ends a part of a brief that did not fit in one reply.
pub const MORE: &str = "(This goes on. The rest will reach you before your next work call.)\n";
/// Begins the next part.
pub const CONTINUED: &str = "[intent-review] Continued:\n";

/// The message that wakes an idle agent. The Claude Code mod reads the task's number from it.
pub fn wake(task: u32) -> String {
    format!("{MARK} The user has responded to a task (#{task}).")
}

fn header(session: &Session, number: u32) -> String {
    format!(
        "{MARK} Brief {number} of session {}, constraints at revision {}.",
        tag(&session.id),
        session.revision
    )
}

pub fn for_main(world: &World, number: u32, root: &str, attended: bool) -> String {
    let gate = match world.settings.gate {
        Gate::All => " Until you do, your other calls are denied.",
        Gate::Writes => " Until you do, calls that could change something are denied.",
        Gate::Off => "",
    };
    let session = &world.session;
    let header = header(session, number);
    let mut text = format!(
        "{header}\nThe user's conditions on your work are stored outside this chat. Review each user message for \
         changes to them.{gate} {HOW_TO_SUBMIT}\nintent-review submit REVIEW '{EXAMPLE}'\n{ENTRIES}{}\
         Paths may start with ~/. Others are as in .gitignore, from {}\n{MORE_HELP}",
        kinds_summary(),
        excerpt(root, 500)
    );
    if attended {
        text += HOW_TO_ASSIGN;
    }
    text += &constraints(session, |one| session.following.is_carried(one));
    if world.project.open_tasks_of(&session.id).next().is_some() {
        text += &open_tasks(world.project.open_tasks_of(&session.id));
    }
    if let Some(open) = session.following.open_adoption() {
        text += &adoption::request(open, &world.standing);
    }
    if let Some(review) = session.pending_review() {
        text += &messages(
            session.reviews.pending.iter(),
            RESTORED_MESSAGE_BYTES,
            10 * RESTORED_MESSAGE_BYTES,
        );
        text += &format!("Review that now: intent-review submit {review}\n");
    }
    text
}

pub fn for_subagent(session: &Session, number: u32) -> String {
    let header = header(session, number);
    format!(
        "{header}\nThe user's constraints bind you too. You submit no reviews.\n{}",
        constraints(session, |_| false)
    )
}

/// Those that the agent `has_read` in its instruction files are only named.
fn constraints(session: &Session, has_read: impl Fn(&Constraint) -> bool) -> String {
    if session.constraints.is_empty() {
        return "No constraints are in force.\n".to_owned();
    }
    let (read, rest): (Vec<_>, Vec<_>) = session.constraints.iter().partition(|one| has_read(one));
    let mut list: String = rest.into_iter().map(constraint::item).collect();
    if !read.is_empty() {
        let ids: Vec<&str> = read.iter().map(|one| one.id.as_str()).collect();
        list +=
            &format!("- As your instruction files say, perhaps with checks: {}\n", ids.join(", "));
    }
    let lifted = session.allowances.iter().filter(|one| one.review == session.reviews.opened);
    let lifted: String = lifted.map(permission::item).collect();
    format!(
        "Constraints in force. {NOT_PERMISSION}. Only what is in brackets is checked:\n{list}{lifted}"
    )
}

/// What an agent that knows revision `known` has missed.
pub fn changes(session: &Session, known: u32) -> String {
    let mut text = format!("The user's constraints changed, to revision {}.\n", session.revision);
    if !session.remembers_since(known) {
        return text + &constraints(session, |_| false);
    }
    let mut named = BTreeSet::new();
    for (revision, id, start) in &session.removed {
        if *revision > known && session.constraint(id).is_none() && named.insert(id) {
            text += &format!("- {id} no longer applies ({start})\n");
        }
    }
    text.extend(
        session
            .constraints
            .iter()
            .filter(|constraint| constraint.revision > known)
            .map(constraint::item),
    );
    text
}

pub(super) fn open_tasks<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> String {
    let line = |Task { number, kind, title, why, .. }: &Task| {
        format!("- #{number} ({}) {title}: {why}\n", kind.name())
    };
    let list: String = tasks.into_iter().map(line).collect();
    if list.is_empty() {
        "No tasks are open.\n".to_owned()
    } else {
        format!("Tasks that the user has yet to do:\n{list}")
    }
}

/// Each message gets `each` bytes, or an equal share of `total` if that is less.
fn messages<'a>(
    messages: impl Iterator<Item = &'a Message> + Clone,
    each: usize,
    total: usize,
) -> String {
    let share = each.min(total / messages.clone().count().max(1));
    messages.map(|one| message(one, share)).collect()
}

/// The message as a quotation, cut to its two ends if it is longer than `bytes`.
pub(super) fn message(message: &Message, bytes: usize) -> String {
    let about = match (&message.question, message.task) {
        (Some(title), Some(number)) => {
            format!("In response to task #{number} ({title}), the user says")
        }
        (Some(question), None) => format!("Asked \"{question}\", the user said"),
        (None, _) => "The user said".to_owned(),
    };
    format!("{about}:\n{}\n", quoted(&ends(&message.text, bytes)))
}

/// Asks for the open review, if there is one, straight after a message.
pub fn review_request(session: &Session, gate: Gate) -> Option<String> {
    let review = session.pending_review()?;
    let when = match gate {
        Gate::Writes => "before you change anything",
        Gate::All | Gate::Off => "with your first calls",
    };
    if session.following.open_adoption().is_some() {
        return Some(format!(
            "{MARK} Submit {when}, with a JSON list of the rules in those files, and of any change \
             that the user's message makes: intent-review submit {review}"
        ));
    }
    let earlier = match session.reviews.pending.len() {
        1 => String::new(),
        all => format!(" (and {} earlier)", all - 1),
    };
    Some(format!(
        "{MARK} Does this message{earlier} add, change or lift a constraint? Submit {when}, \
         with a JSON list if so: intent-review submit {review}"
    ))
}

/// Ends a denial that carries part of a brief while a review is open.
pub fn submit_first(review: &str) -> String {
    format!(" First: intent-review submit {review}")
}

/// Which messages wait for a review, and how to submit it.
pub(super) fn unreviewed(session: &Session) -> String {
    let review = session.pending_review().unwrap_or_default();
    // A response to a task is given once, when it arrives.
    let typed = session.reviews.pending.iter().filter(|message| message.task.is_none());
    let responses = session.reviews.pending.iter().filter_map(|message| message.task);
    let responses = responses.map(|number| format!("The user responded to task #{number}.\n"));
    let files = "Add the rules in the instruction files that you were given.\n".to_owned();
    let files = session.following.open_adoption().map(|_| files);
    format!(
        "the user's latest message has not been checked for constraints.\n{}{}Submit the review as a shell call of \
         its own, followed by a JSON list if a constraint is added, changed or lifted: intent-review submit {review}",
        messages(typed, 8_000, 20_000),
        responses.chain(files).collect::<String>(),
    )
}
