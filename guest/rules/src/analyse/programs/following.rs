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
use crate::text::UNKNOWN;

/// How many words of the unknown program may come before the command.
const MAX_OWN_WORDS: usize = 24;

/// A subcommand that says that a command follows.
const RUNNING: Words = &[
    "run", "exec", "x", "shell", "wrap", "with", "exec-env", "proxy", "record", "monitor", "stat",
    "do",
];
/// An option whose value is a command line.
const COMMAND_OPTIONS: Words = &["--command", "--cmd", "--exec", "--run"];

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
    "an", "the", "is", "was", "are", "and", "or", "but", "to", "of", "for", "on", "in", "after",
    "before", "how", "why", "when", "what", "not", "my", "it", "this", "that", "later", "today",
    "tomorrow", "fails", "failed",
];

/// A program with one of these in its name is told about commands, and does not run them.
const TALKING: Words =
    &["explain", "help", "search", "ask", "note", "todo", "chat", "cheat", "history"];

/// How much the words so far suggest that a command comes next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Lead {
    /// The program has been given a subcommand or a name of its own.
    None,
    /// Only the program, with its options and settings, as in `retry -t 3`.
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
            // `node@20` is a version of a tool.
            () if word.contains('@') => Self::Unknown,
            () if VERBS.contains(&name) => Self::Verb,
            () if PLAIN_WORDS.contains(&name) => Self::Unknown,
            () if is_known(name) || acts::is_listed(name) => Self::Distinct,
            () => Self::Unknown,
        }
    }
}

/// The unknown program's own words, as far as they have been read.
struct Reading<'w> {
    lead: Lead,
    /// There has been a subcommand such as `run`.
    runs: bool,
    /// How many names have come since the program or that subcommand.
    names: usize,
    before: &'w str,
}

impl Reading<'_> {
    /// Whether the next word may be the value of an option, as in `journalctl -u ssh`.
    fn may_be_value(&self) -> bool {
        let option = self.before;
        option.starts_with('-') && option != "--" && !option.contains('=') && !is_switch(option)
    }

    /// Whether this word is a whole command line, as in `nix-shell --run 'make test'`.
    fn is_line(&self, word: &str) -> bool {
        let Some((first, rest)) = word.split_once(' ') else { return false };
        let is_invited = self.runs && !self.may_be_value();
        let is_in_place =
            self.lead > Lead::None && (matches!(self.before, "-c" | "-x") || is_invited);
        is_in_place && Name::of(first) != Name::Unknown && !is_prose(rest.split(' '))
    }

    fn pass(&mut self, word: &str) {
        let is_setting =
            word.contains(['=', '@', '/', ' ']) || word.starts_with(|c: char| c.is_ascii_digit());
        match () {
            () if word == "--" => self.lead = if self.runs { Lead::BothSigns } else { Lead::Sign },
            () if word.starts_with('-') || is_setting || self.may_be_value() => {}
            () if RUNNING.contains(&word) && !self.runs && self.names <= 1 => {
                (self.lead, self.runs, self.names) = (Lead::Sign, true, 0)
            }
            () => {
                self.names += 1;
                // `aws-vault exec prod terraform apply` names a profile before the command.
                self.lead = if self.runs && self.names == 1 { Lead::Program } else { Lead::None };
            }
        }
    }
}

/// Follows the command among `words`, which are the arguments of `program`, if there plainly is one.
pub fn follow(analysis: &mut Analysis, program: &str, words: &[Word], stdin: &Word) {
    // In a script, `$RUN git push` is the usual way to make a dry run with `echo`.
    let may_be_echo = program.contains(UNKNOWN) && analysis.in_script();
    if may_be_echo || TALKING.iter().any(|sign| program.starts_with(sign)) {
        return;
    }
    // A tool that we know by its subcommands takes no command in their place.
    let lead = if acts::is_listed(program) { Lead::None } else { Lead::Program };
    let (given, mut reading) =
        (analysis.given, Reading { lead, runs: false, names: 0, before: "" });
    for (at, word) in words.iter().enumerate().take(MAX_OWN_WORDS) {
        let (text, rest) = (word.text.as_str(), words.split_at(at).1);
        if let Some((option, line)) = text.split_once('=')
            && COMMAND_OPTIONS.contains(&option)
        {
            analysis.child_script(line);
            analysis.given = given;
            return;
        }
        if ASKING.contains(&text)
            && !reading.runs
            && !reading.may_be_value()
            && reading.lead < Lead::Sign
            && Name::of(text) == Name::Unknown
        {
            return;
        }
        if COMMAND_OPTIONS.contains(&reading.before) || reading.is_line(text) {
            analysis
                .run_or_script(if text.contains(' ') { rest.split_at(1).0 } else { rest }, stdin);
            analysis.given = given;
            return;
        }
        let is_sure = reading.lead >= Lead::Sign;
        let is_open = !usually_takes_value(reading.before)
            && reading.lead > Lead::None
            && (is_sure || !is_prose(rest.iter().map(|word| word.text.as_str())));
        match () {
            () if !is_open || text.starts_with('-') => {}
            () if reading.may_be_value() && is_distinct(text) => guess(analysis, rest),
            () if reading.may_be_value() => {}
            () if starts_command(rest, reading.lead) => {
                analysis.run_wrapped(rest, stdin);
                // Only a wrapper that says what it is can be trusted to pass on a failure.
                if !is_sure {
                    analysis.given = given;
                }
                return;
            }
            () if RUNNING.contains(&text) => {}
            () => guess(analysis, rest),
        }
        reading.pass(text);
        reading.before = text;
    }
}

/// Records words that may be a command whose program we do not know. Only a rule that names the program and more
/// will match them.
pub fn guess(analysis: &mut Analysis, words: &[Word]) {
    let (given, [name, _, ..]) = (analysis.given, words) else { return };
    let words = words.get(..MAX_OWN_WORDS).unwrap_or(words);
    if !analysis.spend(words.iter().map(Word::size).sum()) {
        return;
    }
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
    // What follows an option may be its value, as in `git commit -m it`.
    let words: Vec<&str> =
        words.take(MAX_OWN_WORDS).take_while(|word| !word.starts_with('-')).collect();
    let has_article = words.split_last().is_some_and(|(_, earlier)| earlier.contains(&"a"));
    has_article || words.iter().any(|word| PROSE.contains(word))
}

fn starts_command(words: &[Word], lead: Lead) -> bool {
    let Some((first, rest)) = words.split_first() else { return false };
    let next = rest.first().map_or("", |next| next.text.as_str());
    match (lead, Name::of(&first.text)) {
        (Lead::BothSigns, _) | (Lead::Sign, Name::Distinct) => true,
        (Lead::None, _) | (_, Name::Unknown) => false,
        (Lead::Sign, Name::Verb) => !rest.is_empty(),
        (Lead::Program, Name::Verb) => match &*first.text {
            "make" | "go" | "sudo" | "bundle" => !rest.is_empty(),
            // Many tools have an `rm -r` or an `rm -f` of their own.
            "rm" => matches!(next, "-rf" | "-fr" | "-Rf"),
            "cp" | "mv" | "ls" | "cat" | "mkdir" => false,
            _ => next.starts_with('-'),
        },
        // In `ldd /bin/sh` and `tfsec terraform --no-color` the word is a path, and in `ncu jest eslint` a package.
        (Lead::Program, Name::Distinct) => {
            let has_no_operand = rest.iter().all(|word| word.text.starts_with("--"));
            !has_no_operand && !first.text.starts_with('/') && !is_distinct(next)
        }
    }
}
