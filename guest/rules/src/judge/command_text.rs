//! The text of a command that a `matching` pattern is tested against: its variables, its words and its input.

use crate::Effects;
use crate::analyse::programs::sorted;
use crate::effects::{Run, joined};

/// These only print or look for the text that they are given, so it does nothing.
const ONLY_MENTION: &[&str] = &["echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "ack"];
/// These only store or show their input.
const ONLY_COPY_INPUT: &[&str] = &["cat", "tee", "head", "tail", "wc", "apply_patch"];
/// The options of git and the forges whose value is a message, or something to look for.
const PROSE: &[&str] =
    &["-m", "--message", "-t", "--title", "-b", "--body", "--notes", "--grep", "-S", "-G"];
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "eval"];

/// With `without_mentions`, text that is only printed, searched for or put in a message is left out. So a rule against
/// `DROP TABLE` does not stop `grep 'DROP TABLE' schema.sql`.
pub fn of(run: &Run, without_mentions: bool) -> Option<String> {
    let program = run.program.as_str();
    let has_prose = without_mentions && matches!(program, "git" | "gh" | "glab");
    let args =
        has_prose.then(|| sorted(program, run.words.get(1..)?)).flatten().unwrap_or_default();
    if without_mentions && (ONLY_MENTION.contains(&program) || args.operand(0) == "grep") {
        return None;
    }
    let mut line = joined(&run.words);
    let is_message = matches!(
        args.operand(0),
        "commit" | "tag" | "merge" | "stash" | "log" | "pr" | "mr" | "issue" | "release"
    );
    for prose in args.values(PROSE).filter(|prose| is_message && !prose.text.is_empty()) {
        if let Some((before, after)) = line.rsplit_once(&prose.text) {
            line = format!("{before}{after}");
        }
    }
    let input_is_mentioned = is_message || (without_mentions && ONLY_COPY_INPUT.contains(&program));
    let input = run.input.as_deref().filter(|_| !input_is_mentioned).unwrap_or_default();
    // The words come twice, so that both `HUSKY=0 git` and `^git` match.
    Some(match run.environment.is_empty() {
        true => format!("{line}\n{input}"),
        false => format!("{} {line}\n{line}\n{input}", run.environment.join(" ")),
    })
}

/// The runs that the run at `index` starts, if its arguments are nothing but a command.
pub fn handed_on(index: usize, effects: &Effects) -> impl Iterator<Item = &Run> {
    let only_starts = |run: &Run| run.wrapper || SHELLS.contains(&run.program.as_str());
    let later = effects.runs.get(index..).filter(|runs| runs.first().is_some_and(only_starts));
    let later = later.unwrap_or_default().iter().skip(1);
    later.take_while(move |run| run.origin.run.is_some_and(|starter| starter >= index))
}
