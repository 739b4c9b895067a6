//! The text of a command that a `matching` pattern is tested against: its variables, its words and its input.

use crate::Effects;
use crate::analyse::programs::sorted;
use crate::effects::{Run, Word, joined};

/// These only print, store or look for the text that they are given, so it does nothing.
const ONLY_MENTION: &[&str] = &[
    "echo", "printf", "grep", "egrep", "fgrep", "rg", "ag", "ack", "findstr", "Select-String",
    "Write-Host", "Write-Output", "Set-Content", "Add-Content", "Out-File",
];
/// These only store or show their input.
const ONLY_COPY_INPUT: &[&str] = &["cat", "tee", "head", "tail", "wc", "apply_patch"];
/// The options of git and the forges whose value is a message, or something to look for.
const PROSE: &[&str] =
    &["-m", "--message", "-t", "--title", "-b", "--body", "--notes", "--grep", "-S", "-G"];
/// Besides the wrappers, these have a command among their arguments.
const STARTERS: &[&str] = &[
    "sh", "bash", "zsh", "dash", "ksh", "eval", "pwsh", "powershell", "find", "fd", "fdfind",
    "xargs", "parallel", "ssh", "docker", "podman", "kubectl",
];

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
    let scripts = without_mentions.then(|| editing_scripts(run)).flatten().unwrap_or_default();
    let mentions = args.values(PROSE).filter(|_| is_message).chain(&scripts);
    for prose in mentions.filter(|prose| !prose.text.is_empty()) {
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

/// The scripts of sed or awk that only look for text or edit a file. One that prints text of its own is left out,
/// because the next command of a pipe may run that text.
fn editing_scripts(run: &Run) -> Option<Vec<Word>> {
    let program = Some(run.program.as_str()).filter(|name| matches!(*name, "sed" | "awk"))?;
    let args = sorted(program, run.words.get(1..)?)?;
    let mut scripts: Vec<Word> = args.values(&["-e", "--expression"]).cloned().collect();
    if scripts.is_empty() && !args.has(&["-f", "--file"]) {
        // BSD sed takes an empty backup suffix as a word of its own.
        scripts.extend(args.operands.iter().find(|word| !word.text.is_empty()).cloned());
    }
    let prints_own_text = |script: &Word| match program {
        "sed" => script.text.starts_with('s'),
        _ => script.text.contains('"'),
    };
    scripts.retain(|script| args.has(&["-i", "-I", "--in-place"]) || !prints_own_text(script));
    Some(scripts)
}

/// The runs that the run at `index` starts, if it only passes their words on.
pub fn handed_on(index: usize, effects: &Effects) -> impl Iterator<Item = &Run> {
    let only_starts = |run: &Run| run.wrapper || STARTERS.contains(&run.program.as_str());
    let later = effects.runs.get(index..).filter(|runs| runs.first().is_some_and(only_starts));
    let later = later.unwrap_or_default().iter().skip(1);
    later.take_while(move |run| run.origin.run.is_some_and(|starter| starter >= index))
}
