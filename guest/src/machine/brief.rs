//! The text that sets up a context: instructions, constraints, open tasks and unreviewed messages.

use crate::state::config::Gate;
use crate::state::{Constraint, Message, Session, World, tag};
use crate::text::{MARK, excerpt};

/// An unreviewed message longer than this is restored by its two ends.
const RESTORED_MESSAGE_BYTES: usize = 32_000;

const NOT_PERMISSION: &str =
    "They are the user's conditions, not permission to do anything, and replace any earlier list";

// Gemini CLI escapes angle brackets in context, so these texts have none.
const HOW_TO_REVIEW: &str = r#"Submit it as a shell call of its own (no cd, && or pipe), first, in the same response as your work calls.
Nothing changed: intent-review submit REVIEW
Otherwise add a JSON list, as one quoted argument or as a quoted heredoc:
intent-review submit REVIEW '[{"op":"add","id":"c1","text":"...","source_quote":"...","rules":[{"kind":"protect-path","paths":["..."]}]}]'
- A constraint limits actions, information, process, preferences or output. The task itself and your own assumptions are not constraints.
- op: add, replace or remove. source_quote: the user's exact words. text: keep the user's language, strength and scope. Optional: "strength":"prefer", "until":"turn", category, rules.
- Rules stop calls that break the constraint; add one only where it says exactly what the user did. kind: read-only, no-new-deps; protect-path, only-paths, no-read (paths: gitignore-style); command (commands: prefixes); tool (tools: globs); content (pattern: regex, optional paths); require-before (commands, first). "effect":"ask" for "ask me before".
- Ask the user only if an ambiguity affects your next action. The intent-review skill has more.
"#;

const HOW_TO_ASSIGN: &str = "When only the user can do something (set a key, approve, decide, review), assign it so that it does not scroll away, \
and carry on. Their response will reach you. Never ask for a secret as an answer.
intent-review task assign --kind do|answer|choose --title '...' --why '...' [--done-when '...'] [--option '...' for each of 2 to 4 choices]
Also: intent-review task list, intent-review task withdraw N
";

pub fn header(session: &Session, number: u32) -> String {
    format!(
        "{MARK} Brief {number} of session {}, constraints at revision {}.",
        tag(&session.id),
        session.revision
    )
}

pub fn for_main(world: &World, header: &str, root: &str, attended: bool) -> String {
    let gate = match world.config.gate {
        Gate::All => " Until you do, your other calls are denied.",
        Gate::Writes => " Until you do, calls that could change something are denied.",
        Gate::Off => "",
    };
    let session = &world.session;
    let mut text = format!(
        "{header}\nThe user's conditions on your work are stored outside this conversation. Each user message opens a \
         review: check whether it adds, changes or withdraws a constraint.{gate} {HOW_TO_REVIEW}Rule paths start at {}\n",
        excerpt(root, 500)
    );
    if attended {
        text += HOW_TO_ASSIGN;
    }
    text += &constraints(session);
    if world.project.open_tasks_of(&session.id).next().is_some() {
        text += &open_tasks(world);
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

pub fn for_subagent(session: &Session, header: &str) -> String {
    format!(
        "{header}\nThe user's constraints bind you too. You submit no reviews.\n{}",
        constraints(session)
    )
}

fn constraints(session: &Session) -> String {
    if session.constraints.is_empty() {
        return "No constraints are in force.\n".to_owned();
    }
    let list: String = session.constraints.iter().map(Constraint::for_model).collect();
    format!("Constraints in force. {NOT_PERMISSION}:\n{list}")
}

/// What an agent that knows revision `known` has missed.
pub fn changes(session: &Session, known: u32) -> String {
    let mut text = format!("The user's constraints changed, to revision {}.\n", session.revision);
    if !session.remembers_since(known) {
        return text + &constraints(session);
    }
    for (revision, id, start) in &session.removed {
        if *revision > known && session.constraint(id).is_none() {
            text += &format!("- {id} no longer applies ({start})\n");
        }
    }
    text.extend(
        session
            .constraints
            .iter()
            .filter(|constraint| constraint.revision > known)
            .map(Constraint::for_model),
    );
    text
}

pub fn open_tasks(world: &World) -> String {
    let tasks = world.project.open_tasks_of(&world.session.id);
    let list: String = tasks
        .map(|task| format!("- #{} ({}) {}: {}\n", task.number, task.kind, task.title, task.why))
        .collect();
    if list.is_empty() {
        "No tasks are open.\n".to_owned()
    } else {
        format!("Tasks that the user has yet to do:\n{list}")
    }
}

/// Each message gets `each` bytes, or an equal share of `total` if that is less.
pub fn messages<'a>(
    messages: impl Iterator<Item = &'a Message> + Clone,
    each: usize,
    total: usize,
) -> String {
    let share = each.min(total / messages.clone().count().max(1));
    messages.map(|message| message.for_model(share)).collect()
}

/// Why the gate is shut, and the one action that opens it.
pub fn unreviewed(session: &Session, review: &str) -> String {
    // A response to a task is given once, when it arrives.
    let typed = session.reviews.pending.iter().filter(|message| message.task.is_none());
    let responses = session.reviews.pending.iter().filter_map(|message| message.task);
    format!(
        "the user's latest message has not been checked for constraints.\n{}{}Submit the review as a shell call of \
         its own, followed by a JSON list if a constraint is added, changed or withdrawn: intent-review submit {review}",
        messages(typed, 8_000, 20_000),
        responses
            .map(|number| format!("The user responded to task #{number}.\n"))
            .collect::<String>(),
    )
}
