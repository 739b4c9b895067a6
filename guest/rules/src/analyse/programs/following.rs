//! Finds a command that plainly follows a program that is in no table, as in `doppler run -- npm run deploy`.
//!
//! No list of wrappers is ever complete. But the words after a program may as well be its own subcommand, as in
//! `vercel rm app`, or prose, as in `notes add git push later`. So the place of a command and its name must both fit.

use super::acts::verbs::ASKING;
use super::option_names::{is_switch, usually_takes_value};
use super::{Words, acts, canonical, is_known};
use crate::analyse::Analysis;
use crate::effects::Word;
use crate::path;

/// How many words of the unknown program may come before the command.
const MAX_OWN_WORDS: usize = 24;

/// A subcommand that says that a command follows.
const RUNNING: Words =
    &["run", "exec", "x", "shell", "wrap", "with", "exec-env", "proxy", "record", "monitor"];
/// An option whose value is a command line.
const COMMAND_OPTIONS: Words = &["--command", "--cmd", "--exec", "--run", "-c", "-x"];

/// Programs that many tools have a subcommand of the same name for.
const VERBS: Words = &[
    "rm", "mv", "cp", "ln", "ls", "cat", "touch", "mkdir", "rmdir", "chmod", "chown", "kill",
    "find", "make", "tee", "go", "just", "tar", "zip", "unzip", "grep", "head", "tail", "bundle",
    "truncate", "shred", "unlink", "trash", "echo", "sudo", "env", "time", "timeout", "nohup",
];
/// Programs whose names are far more often something else.
const PLAIN_WORDS: Words = &[
    "install", "test", "patch", "diff", "set", "unset", "export", "type", "file", "help",
    "history", "split", "rename", "convert", "sort", "view", "watch", "fmt", "expand", "join",
    "read", "clear", "standard", "coverage", "port", "source", "eval", "exec", "command", "script",
    "screen", "alias", "local", "wait", "stat", "tree", "id", "date", "jobs", "hash", "link",
    "repeat", "arch", "mail", "task", "service", "snap", "parallel", "identify", "less", "more",
    "sum", "cut", "paste", "open", "true", "false", "yes", "cd", ".", "shift", "defaults", "which",
    "free", "ps", "groups", "sleep",
];

/// No command line has these as words of their own, but most sentences do.
const PROSE: Words = &[
    "a", "an", "the", "is", "was", "are", "and", "or", "but", "to", "of", "for", "on", "in",
    "after", "before", "how", "why", "when", "what", "not", "my", "it", "this", "that", "later",
    "today", "tomorrow", "fails", "failed",
];

/// How much the words so far suggest that a command comes next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Lead {
    /// The program has been given a subcommand or an operand of its own.
    None,
    /// An option that may take a value, as in `journalctl -u`.
    Option,
    /// Only the program and its options, as in `retry -t 3`.
    Program,
    /// A subcommand such as `run`, or a `--`.
    Sign,
    /// Both of those.
    BothSigns,
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Unknown,
    Verb,
    Distinct,
}

impl Name {
    fn of(word: &str) -> Self {
        let is_in_bin = path::name(path::parent(word)).trim_start_matches('.') == "bin";
        let name = canonical(if is_in_bin { path::name(word) } else { word });
        match () {
            () if VERBS.contains(&name) => Self::Verb,
            () if PLAIN_WORDS.contains(&name) => Self::Unknown,
            () if is_known(name) || acts::is_known(name) => Self::Distinct,
            () => Self::Unknown,
        }
    }
}

/// Follows the command among `words`, which are the arguments of `program`, if there plainly is one.
pub fn follow(analysis: &mut Analysis, program: &str, words: &[Word], stdin: &Word) {
    let is_named = Word::new(program).is_known();
    // In a script, `$RUN git push` is the usual way to make a dry run with `echo`.
    if !is_named && analysis.in_script() {
        return;
    }
    let given = analysis.given;
    // A tool that we know by its subcommands takes no command in their place.
    let mut lead = if acts::is_known(program) { Lead::None } else { Lead::Program };
    let (mut runs, mut names, mut before) = (false, 0, "");
    let mut guess = None;
    for (at, word) in words.iter().enumerate().take(MAX_OWN_WORDS) {
        let (text, rest) = (word.text.as_str(), words.split_at(at).1);
        let is_command_option = COMMAND_OPTIONS.contains(&before)
            && (before.len() > 2
                || runs
                || program.ends_with("sh")
                || program.ends_with("mon")
                || !is_named);
        let is_value = usually_takes_value(before) && !is_command_option;
        let place = match before.starts_with('-') && before != "--" && !before.contains('=') {
            true if !is_switch(before) && lead > Lead::Option => Lead::Option,
            _ => lead,
        };
        let is_line = text.split_once(' ').is_some_and(|(first, rest)| {
            is_command_option || (Name::of(first) != Name::Unknown && !is_prose(rest.split(' ')))
        });
        if is_line && (is_command_option || place >= Lead::Sign || (runs && place == Lead::Program))
        {
            analysis.child_script(text);
            analysis.given = given;
            return;
        }
        let is_prose = place < Lead::Sign && is_prose(rest.iter().map(|word| word.text.as_str()));
        if !is_value && !is_prose && place == Lead::Option && is_distinct(text) {
            guess = guess.or(Some(rest));
        } else if is_command_option || (!is_value && !is_prose && starts_command(rest, place)) {
            analysis.run_wrapped(rest, stdin);
            // Only a wrapper that says what it is can be trusted to pass on a failure.
            if place < Lead::Sign {
                analysis.given = given;
            }
            return;
        }
        before = text;
        let is_setting =
            text.contains(['=', '@']) || text.starts_with(|c: char| c.is_ascii_digit());
        match () {
            () if names == 0 && place != Lead::Option && !runs && ASKING.contains(&text) => return,
            () if text == "--" => {
                (lead, guess) = (if runs { Lead::BothSigns } else { Lead::Sign }, None)
            }
            () if text.starts_with('-') || is_setting || is_value || place == Lead::Option => {}
            () if RUNNING.contains(&text) && !runs && names <= 1 => {
                (lead, runs, names, guess) = (Lead::Sign, true, 0, None)
            }
            () => {
                guess = guess.or((lead >= Lead::Program && !is_prose).then_some(rest));
                names += 1;
                // `aws-vault exec prod terraform apply` names a profile before the command.
                lead = if runs && names == 1 { Lead::Program } else { Lead::None };
            }
        }
    }
    self::guess(analysis, guess.unwrap_or_default());
}

/// Records words that may be a command whose program we do not know. Only a rule that names the program and more
/// will match them.
pub fn guess(analysis: &mut Analysis, words: &[Word]) {
    let (given, [name, _, ..]) = (analysis.given, words) else { return };
    analysis.amounts_to(&[path::name(&name.text)], words.split_at(1).1);
    if let Some(run) = analysis.effects.runs.last_mut() {
        (run.is_guessed, run.wrapper) = (true, true);
    }
    analysis.given = given;
}

/// Whether a word can hardly be anything but the name of a program.
pub fn is_distinct(word: &str) -> bool {
    Name::of(word) == Name::Distinct
}

fn is_prose<'w>(words: impl Iterator<Item = &'w str>) -> bool {
    // What follows an option may be its value, as in `git commit -m a`.
    words
        .take(MAX_OWN_WORDS)
        .take_while(|word| !word.starts_with('-'))
        .any(|word| PROSE.contains(&word))
}

fn starts_command(words: &[Word], lead: Lead) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let next = rest.first().map(|word| word.text.as_str());
    let has_option = next.is_some_and(|next| next.starts_with('-'));
    match (lead, Name::of(&first.text)) {
        (Lead::BothSigns, _) => !first.text.starts_with('-'),
        (Lead::None | Lead::Option, _) | (_, Name::Unknown) => false,
        (Lead::Sign, Name::Distinct) => true,
        (Lead::Sign, Name::Verb) | (Lead::Program, Name::Distinct) => next.is_some(),
        (Lead::Program, Name::Verb) => {
            has_option || matches!(&*first.text, "make" | "go" | "sudo" | "bundle")
        }
    }
}
