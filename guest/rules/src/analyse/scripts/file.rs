//! Opens a shell, Python or Node file.

use super::Leap;
use crate::analyse::Analysis;
use crate::analyse::inline::{self, Language};
use crate::analyse::programs::canonical;
use crate::effects::Word;
use crate::path;

/// Launchers that projects keep a copy of, and that hold nothing of the project's own.
const LAUNCHERS: &[&str] = &["gradlew", "mvnw", "configure", "activate"];

#[derive(Clone, Copy)]
pub enum Interpreter {
    Shell,
    Code(Language),
}

impl Interpreter {
    /// `None` for a program whose files we cannot follow.
    pub fn named(program: &str) -> Option<Self> {
        match canonical(path::name(program)) {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => Some(Self::Shell),
            "python" | "pypy" | "py" | "uv" => Some(Self::Code(Language::Python)),
            "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" => {
                Some(Self::Code(Language::JavaScript))
            }
            _ => None,
        }
    }

    /// The interpreter that a `#!` line names, and the options after it.
    pub(super) fn of_shebang(text: &str) -> Option<(Self, Vec<Word>)> {
        let mut words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
        let program = words.find(|word| path::name(word) != "env" && !word.starts_with('-'))?;
        Some((Self::named(program)?, words.map(Word::new).collect()))
    }

    /// Follows `text`, whose first line is line `first_line` of the open script. `words` is its `argv`.
    pub(super) fn follow(
        self,
        analysis: &mut Analysis,
        (text, first_line): (&str, usize),
        words: &[Word],
        options: &[Word],
    ) {
        match self {
            Self::Shell => {
                analysis.scope.set_options(options);
                analysis.scope.arguments = words.into();
                analysis.variables.set("BASH_SOURCE", words.iter().take(1).cloned().collect());
                analysis.script_file(text, first_line);
            }
            // A library reads these options and ends the program, which the program's own text does not show.
            Self::Code(_)
                if words
                    .iter()
                    .any(|word| matches!(&*word.text, "--help" | "-h" | "--version")) => {}
            Self::Code(language) => {
                inline::follow_certain(analysis, language, text, words, Some(first_line))
            }
        }
    }
}

/// Follows `words` as in `./release.sh 1.2`, and says whether the file was opened.
pub fn execute(analysis: &mut Analysis, words: &[Word]) -> bool {
    let Some(source) = load(analysis, words) else { return false };
    let is_plain_shell = !source.text.starts_with("#!") && source.path.ends_with(".sh");
    let Some((interpreter, options)) = Interpreter::of_shebang(&source.text)
        .or_else(|| is_plain_shell.then(|| (Interpreter::Shell, Vec::new())))
    else {
        return false;
    };
    analysis.open(&source.path, None, |analysis| {
        interpreter.follow(analysis, (&source.text, 1), words, &options)
    });
    true
}

/// Follows `words` as `program` would, as in `bash -e release.sh 1.2`.
pub fn interpret(analysis: &mut Analysis, program: &str, words: &[Word], options: &[Word]) {
    let Some(interpreter) = Interpreter::named(program) else { return };
    let Some(source) = load(analysis, words) else { return };
    analysis.open(&source.path, None, |analysis| {
        interpreter.follow(analysis, (&source.text, 1), words, options)
    });
}

/// Follows `source FILE`. Another script keeps what the file defines, but the call's own command does not.
pub fn source(analysis: &mut Analysis, words: &[Word]) {
    // The values in these files are secrets, which must not find their way into a message.
    let holds_secrets = |file: &Word| path::name(&file.text).split('.').any(|part| part == "env");
    let Some((file, arguments)) = words.split_first().filter(|(file, _)| !holds_secrets(file))
    else {
        return;
    };
    let Some(source) = load(analysis, words) else { return };
    let caller = analysis.scope.arguments.clone();
    let follow = |analysis: &mut Analysis| {
        let outer = analysis.variables.get("BASH_SOURCE").map(<[Word]>::to_vec);
        analysis.variables.set("BASH_SOURCE", vec![file.clone()]);
        if !arguments.is_empty() || caller.is_empty() {
            let name = caller.first().cloned().unwrap_or_else(|| Word::new("bash"));
            analysis.scope.arguments = [&[name], arguments].concat().into();
        }
        analysis.script_file(&source.text, 1);
        analysis.scope.course.land(Leap::Return);
        analysis.scope.arguments = caller;
        analysis.variables.set("BASH_SOURCE", outer.unwrap_or_else(|| vec![Word::unknown()]));
    };
    if analysis.in_script() {
        analysis.open_here(&source.path, None, follow);
    } else {
        analysis.open(&source.path, None, follow);
    }
}

/// The file that `words` start with, unless this call wrote it. That text is the agent's own, and is judged in full.
fn load(analysis: &mut Analysis, words: &[Word]) -> Option<super::load::Source> {
    let file = words.first().filter(|file| !file.wild && file.text != "-")?;
    let is_written = analysis.written.contains_key(&analysis.absolute(&file.text)?);
    if is_written || LAUNCHERS.contains(&path::name(&file.text)) {
        return None;
    }
    analysis.load(&[&file.text])
}
