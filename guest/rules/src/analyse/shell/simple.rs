//! One simple command: its assignments, its redirects, and the builtins that change the shell itself.

use super::expand::{source, status_of};
use super::flow::{Outcome, status_test};
use super::{Shell, Variables, zsh};
use crate::analyse::programs::Args;
use crate::effects::{Mark, Origin, Proof, Word};
use crate::text::shorten;
use rable::{Node, NodeKind};
use std::rc::Rc;

/// How much of a command's text is kept. This is more than any message shows.
const PART_BYTES: usize = 600;
const MAX_FUNCTIONS: usize = 256;
const MAX_PUSHED_FOLDERS: usize = 32;

/// A command's redirects.
pub struct Opened {
    pub stdin: Option<Word>,
    /// Each absolute path written, whether it is appended to, and whether it takes standard output.
    files: Vec<(Word, bool, bool)>,
    origin: Origin,
    before: Mark,
}

impl<'n> Shell<'_, '_, 'n> {
    pub(super) fn simple(
        &mut self,
        sets: &'n [Node],
        words: &'n [Node],
        redirects: &'n [Node],
        stdin: &Word,
    ) -> Outcome {
        let given = self.analysis.given;
        let status = std::mem::take(&mut self.analysis.scope.course.status);
        let declares = words.first().is_some_and(|name| {
            matches!(source(name), "export" | "local" | "declare" | "readonly")
        });
        let forced = zsh::forced_targets(words, redirects);
        let own = words.iter().take(if declares { 1 } else { usize::MAX });
        let fields = self.fields(
            own.filter(|word| !forced.iter().any(|(_, target)| std::ptr::eq(*target, *word))),
        );
        if self.analysis.in_script() && words.first().is_some_and(|name| source(name) == "local") {
            self.declare_locals(words.get(1..).unwrap_or_default());
        }
        let mark = self.analysis.variables.mark();
        self.status = self.status.or(given);
        let status_before = self.status;
        let exports = words.first().is_some_and(|name| !declares || source(name) == "export");
        for assignment in sets.iter().chain(words.iter().skip(1).filter(|_| declares)) {
            self.assign(assignment, exports);
        }
        // `out=$(npm test)` has the status of its substitution.
        let substituted =
            Some(self.status).filter(|status| words.is_empty() && *status != status_before);
        let opened = self.open(if words.is_empty() { sets } else { words }, redirects);
        self.analysis.given = given;
        let stdin = opened.stdin.as_ref().unwrap_or(stdin);
        let mut outcome = if self.analysis.in_script() {
            self.invoke_in_script(&fields, status, given, stdin)
        } else {
            self.invoke(&fields, given, stdin)
        };
        if let Some(ok) = substituted {
            outcome = self.finished(given, ok, outcome.output);
        }
        let assigns = fields
            .first()
            .is_none_or(|name| declares || matches!(name.text.as_str(), "read" | "mapfile"));
        if !sets.is_empty() && !assigns {
            self.analysis.variables.undo(mark);
        }
        self.close(opened, &mut outcome.output);
        outcome
    }

    pub(super) fn define(&mut self, name: &'n str, body: &'n Node) {
        if self.analysis.in_script() {
            self.define_in_script(name, body);
        } else if self.functions.len() < MAX_FUNCTIONS {
            self.functions.push((name, body));
        }
    }

    /// Starts a step of the call, and follows the redirects that feed it.
    pub(super) fn open(&mut self, words: &'n [Node], redirects: &'n [Node]) -> Opened {
        let mut origin = self.analysis.origin.clone();
        if !origin.is_in_script() {
            origin.part = part(words, redirects);
        }
        let before = self.analysis.effects.mark();
        let mut opened = Opened { stdin: None, files: Vec::new(), origin, before };
        let forced = zsh::forced_targets(words, redirects);
        for redirect in redirects {
            match &redirect.kind {
                NodeKind::HereDoc { content, quoted: true, .. } => {
                    opened.stdin = self.analysis.spend(content.len()).then(|| Word::new(content));
                }
                NodeKind::HereDoc { content, .. } => opened.stdin = Some(self.heredoc(content)),
                NodeKind::Redirect { op, target, fd, .. } => {
                    let real = forced.iter().find(|(own, _)| std::ptr::eq(*own, redirect));
                    self.redirect(op, real.map_or(target, |(_, real)| real), *fd, &mut opened)
                }
                _ => {}
            }
        }
        self.analysis.hide_reads(before);
        opened.origin.step = self.analysis.origin.step + 1;
        self.analysis.origin = opened.origin.clone();
        opened
    }

    /// Sends a command's output where its redirects say.
    pub(super) fn close(&mut self, opened: Opened, output: &mut Word) {
        if opened.files.iter().any(|(.., takes_output)| *takes_output) {
            self.analysis.hide_reads(opened.before);
        }
        let latest = std::mem::replace(&mut self.analysis.origin, opened.origin);
        for (file, append, takes_output) in opened.files {
            let text = if takes_output { std::mem::take(output) } else { Word::unknown() };
            self.analysis.write_output(&file, &text, append);
        }
        self.analysis.origin = latest;
    }

    fn redirect(&mut self, operator: &str, node: &'n Node, fd: i32, opened: &mut Opened) {
        if let ("<", Some(command)) = (operator, process_substitution(node)) {
            opened.stdin =
                Some(self.subshell(command, self.analysis.given, &Word::unknown()).output);
            return;
        }
        let mut target = self.scalar(node);
        if operator.contains('>') && source(node).starts_with('!') && target.text.len() > 1 {
            target.text.remove(0);
        }
        match operator {
            "<<<" => {
                target.text.push('\n');
                opened.stdin = Some(target);
            }
            "<" => {
                self.analysis.origin.part = opened.origin.part.clone();
                opened.stdin = Some(self.analysis.contents(&target, &Word::unknown()));
            }
            "<&" | ">&-" => {}
            ">&" if target.text.bytes().all(|byte| byte.is_ascii_digit()) => {}
            // The path is resolved now, because the command may change the current folder.
            _ => {
                let file = self
                    .analysis
                    .absolute(&target.text)
                    .or(self.analysis.scope.is_remote().then(|| target.text.clone()))
                    .map_or_else(Word::unknown, |path| target.with_text(path));
                opened.files.push((file, operator.ends_with(">>"), matches!(fd, -1 | 1)));
            }
        }
    }

    fn assign(&mut self, node: &'n Node, exports: bool) {
        let Some((name, written)) =
            source(node).split_once('=').filter(|(name, _)| !name.contains(['$', '`']))
        else {
            // The name is computed, as in `export $(cat .env)`, so only its substitutions are followed.
            self.scalar(node);
            return;
        };
        let is_array = written.starts_with('(');
        let mut values = match written.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
            Some(elements) => self.fields_source(elements),
            None => {
                let whole = self.scalar(node);
                let value = whole.text.split_once('=').map_or("", |(_, value)| value);
                let value =
                    if written.starts_with('~') { self.with_home(value) } else { value.to_owned() };
                vec![whole.with_text(value)]
            }
        };
        if let Some(name) = name.strip_suffix('+') {
            let mut all = self.lookup(name).unwrap_or_default();
            match (all.last_mut(), values.first()) {
                (Some(last), Some(more)) if !is_array => last.append(more),
                _ => all.append(&mut values),
            }
            values = all;
        }
        let assign = if exports { Variables::export } else { Variables::set };
        assign(&mut self.analysis.variables, name.trim_end_matches('+'), values);
    }

    pub(super) fn invoke(&mut self, fields: &[Word], given: Proof, stdin: &Word) -> Outcome {
        let nothing = Outcome::proving_nothing(given);
        let Some((name, rest)) = fields.split_first() else { return nothing };
        let function = self.functions.iter().rfind(|(defined, _)| *defined == name.text).copied();
        if let Some((name, body)) = function.filter(|(name, _)| !self.calls.contains(name)) {
            return self.call(name, body, fields, stdin);
        }
        match (name.text.as_str(), rest) {
            ("exit" | "return", _) => {
                if rest.first().is_some_and(|code| code.text == "0") {
                    self.early_success.get_or_insert(given);
                }
                self.returned = name.text == "return";
                let ok = rest.first().map_or(self.status, status_of).or(given);
                return Outcome { exits: true, ok, ..nothing };
            }
            ("[" | "test", [left, operator, right, ..]) => {
                if let Some(outcome) = status_test(left, operator, right, given) {
                    return outcome;
                }
            }
            _ => self.builtin(&name.text, rest, stdin),
        }
        let output = self.analysis.run(fields, stdin);
        self.finished(given, self.analysis.given, output)
    }

    fn call(&mut self, name: &'n str, body: &'n Node, fields: &[Word], stdin: &Word) -> Outcome {
        let given = self.analysis.given;
        let arguments = std::mem::replace(&mut self.analysis.scope.arguments, fields.into());
        let early_success = self.early_success.take();
        self.calls.push(name);
        let outcome = self.walk(body, given, stdin);
        self.calls.pop();
        self.analysis.scope.arguments = arguments;
        let ok = std::mem::replace(&mut self.early_success, early_success).unwrap_or(outcome.ok);
        Outcome {
            exits: outcome.exits && !self.returned,
            ..self.finished(given, ok, outcome.output)
        }
    }

    fn builtin(&mut self, name: &str, rest: &[Word], stdin: &Word) {
        let (scope, variables) = (&mut self.analysis.scope, &mut self.analysis.variables);
        match name {
            "cd" | "pushd" => self.change_folder(rest, name == "pushd"),
            "popd" => {
                if let Some((folder, below)) = scope.pushed_folders.split_first() {
                    (scope.cwd, scope.pushed_folders) = (folder.clone(), below.into());
                }
            }
            "set" if rest.first().is_some_and(|first| first.text == "--") => {
                scope.arguments = rest.into()
            }
            "set" => scope.set_options(rest),
            "shift" => scope.arguments = scope.arguments.get(1..).unwrap_or_default().into(),
            "unset" => rest.iter().for_each(|name| variables.set(&name.text, Vec::new())),
            "mapfile" | "readarray" => variables
                .set(rest.last().map_or("", |name| &name.text), stdin.or_some_file().lines()),
            "read" => {
                let names = Args::parse(rest, &["-d", "-n", "-N", "-p", "-t", "-u"]).operands;
                let line = stdin.first_line().or_some_file();
                let mut values =
                    if names.len() == 1 { vec![line] } else { line.words() }.into_iter();
                for name in names {
                    variables.set(&name.text, vec![values.next().unwrap_or_else(Word::unknown)]);
                }
            }
            _ => {}
        }
    }

    fn change_folder(&mut self, rest: &[Word], push: bool) {
        let from = self.analysis.scope.cwd.clone();
        let folder = match Args::parse(rest, &[]).operands.pop() {
            Some(folder) if folder.text == "-" => Word::new(&*self.analysis.scope.previous_cwd),
            Some(folder) => folder,
            None => Word::new(self.with_home("~")),
        };
        self.analysis.move_to(&folder);
        let scope = &mut self.analysis.scope;
        if push {
            let folders = std::iter::once(&from).chain(scope.pushed_folders.iter());
            scope.pushed_folders = folders.take(MAX_PUSHED_FOLDERS).cloned().collect();
        }
        scope.previous_cwd = from;
    }
}

fn process_substitution(word: &Node) -> Option<&Node> {
    let NodeKind::Word { parts, .. } = &word.kind else { return None };
    match &parts.first()?.kind {
        NodeKind::ProcessSubstitution { command, .. } => Some(command),
        _ => None,
    }
}

/// A command as it was written. A long one is cut short.
fn part(words: &[Node], redirects: &[Node]) -> Rc<str> {
    let mut text = String::new();
    let mut add = |pieces: &[&str]| {
        for piece in pieces {
            text.extend(piece.chars().take(PART_BYTES.saturating_sub(text.len())));
        }
    };
    words.iter().for_each(|word| add(&[" ", source(word)]));
    for redirect in redirects {
        match &redirect.kind {
            NodeKind::Redirect { op, target, fd, .. } => {
                add(&[
                    if *fd == 2 { " 2" } else { " " },
                    op,
                    if op.ends_with('&') { "" } else { " " },
                    source(target),
                ]);
            }
            NodeKind::HereDoc { delimiter, .. } => add(&[" <<", delimiter]),
            _ => {}
        }
    }
    shorten(&text).into()
}
