//! Programs that transform text, and may do so in place.

use super::Role::{Acts, Prints};
use super::{Invocation, Program, program, readers};
use crate::analyse::{Analysis, patch};
use crate::effects::Access::{Read, Write};
use crate::effects::{Change, Hunk, Word};
use crate::text::UNKNOWN;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["sed"], Prints(sed))
        .valued(&["-e", "-f", "-l", "-i?", "-I?", "--expression", "--file"])
        .inputs(&["-f", "--file"]),
    program(&["awk", "mawk", "nawk"], Acts(awk))
        .valued(&["-F", "-v", "-f", "-i", "-e", "--file", "--include", "--assign"])
        .inputs(&["-f", "--file"]),
    program(&["jq", "gojq"], Prints(query)).valued(&[
        "-f", "-L", "--from-file", "--indent", "--arg+", "--argjson+", "--slurpfile+", "--rawfile+",
    ]),
    program(&["yq"], Prints(query))
        .valued(&["-o", "-p", "-I", "--output-format", "--input-format", "--indent"]),
    program(&["sd"], Acts(sd)).valued(&["-f", "-n"]),
    program(&["ed", "ex", "vi", "vim", "nvim", "nano", "emacs"], Acts(editor))
        .valued(&["-c", "-S", "-u", "-p", "--cmd", "--eval"]),
    program(&["dos2unix", "unix2dos"], Acts(line_endings)),
    program(&["patch"], Acts(apply_diff)).valued(&[
        "-p", "-i", "-d", "-o", "-r", "-B", "-F", "-z", "--strip", "--input", "--directory",
        "--output",
    ]),
    program(&["apply_patch", "applypatch"], Acts(apply_envelope)),
];

fn sed(analysis: &mut Analysis, call: &Invocation) -> Word {
    let in_place = call.args.has(&["-i", "-I", "--in-place"]);
    // BSD sed takes the backup suffix as a word of its own: `-i ''` or `-i .bak`.
    let is_suffix = |word: &Word| {
        let looks_so = word.text.starts_with(['.', '~', '_']) && !word.text.contains('/');
        let after_option = call.words.windows(2).any(|pair| {
            matches!(pair, [option, next] if next == word && option.text.starts_with('-') && option.text.ends_with(['i', 'I']))
        });
        // In `sed -e SCRIPT -i .env` the last word is the file.
        word.text.is_empty() || (looks_so && after_option && call.args.operands.len() > 1)
    };
    let operands = call
        .args
        .operands_from(usize::from(in_place && call.args.operands.first().is_some_and(is_suffix)));
    let (inline, files) = operands.split_at(
        usize::from(!call.args.has(&["-e", "-f", "--expression", "--file"])).min(operands.len()),
    );
    let scripts = inline.iter().chain(call.args.values(&["-e", "--expression"]));
    let hunks: Vec<Hunk> = scripts.flat_map(|script| edits(analysis, &script.text)).collect();
    if in_place {
        edit_in_place(analysis, files, hunks);
        return Word::default();
    }
    analysis.touch_all(Read, files, false);
    Word::unknown()
}

pub fn edit_in_place(analysis: &mut Analysis, files: &[Word], hunks: Vec<Hunk>) {
    let change = Change::Hunks(hunks.into());
    files.iter().for_each(|file| analysis.write_text(file, change.clone()));
}

/// The text that a sed script takes out and puts in. It also records the files of its `w` and `r` commands.
fn edits(analysis: &mut Analysis, script: &str) -> Vec<Hunk> {
    let (mut hunks, mut rest, mut address) = (Vec::new(), script, "");
    while let Some(command) = rest.chars().next() {
        rest = rest.get(command.len_utf8()..).unwrap_or_default();
        match command {
            '/' => address = take_until(&mut rest, '/'),
            's' | 'y' => {
                hunks.extend(substitution(&mut rest));
                rest = rest
                    .trim_start_matches(|flag: char| flag.is_ascii_alphanumeric() && flag != 'w');
            }
            'a' | 'i' | 'c' => {
                let old = text(address.trim_matches(['^', '$'])) + "\n";
                let added = text(std::mem::take(&mut rest).trim_start_matches(['\\', ' ', '\n']));
                let new = match command {
                    'a' => format!("{old}{added}\n"),
                    'i' => format!("{added}\n{old}"),
                    _ => format!("{added}\n"),
                };
                hunks.push(Hunk { old, new });
            }
            'w' if rest.starts_with(' ') => {
                analysis.write(&Word::new(take_until(&mut rest, '\n').trim()))
            }
            'r' if rest.starts_with(' ') => {
                analysis.read(&Word::new(take_until(&mut rest, '\n').trim()))
            }
            ':' | 'b' | 't' | 'T' => drop(take_until(&mut rest, ';')),
            '#' => drop(take_until(&mut rest, '\n')),
            '\\' => {
                let Some(delimiter) = rest.chars().next() else { break };
                take_until(&mut rest, delimiter);
                address = take_until(&mut rest, delimiter);
            }
            _ => {}
        }
    }
    hunks
}

/// The `s///` commands that a Perl one-liner starts with.
pub fn substitutions(mut script: &str) -> Vec<Hunk> {
    let next = || {
        script = script
            .trim_start()
            .strip_prefix('s')
            .filter(|rest| rest.starts_with(['/', '|', '#', '!', ',']))?;
        let hunk = substitution(&mut script);
        take_until(&mut script, ';');
        hunk
    };
    std::iter::from_fn(next).collect()
}

/// Takes `/old/new/`, with any delimiter.
fn substitution(rest: &mut &str) -> Option<Hunk> {
    let delimiter = rest.chars().next()?;
    take_until(rest, delimiter);
    let (old, new) = (text(take_until(rest, delimiter)), text(take_until(rest, delimiter)));
    Some(Hunk { new: new.replacen('&', &old, 1), old })
}

fn text(escaped: &str) -> String {
    readers::unescaped(escaped).replace('\\', "")
}

/// Takes the text before the next `end` that no backslash escapes, and `end` with it.
fn take_until<'t>(rest: &mut &'t str, end: char) -> &'t str {
    let mut escaped = false;
    let found = rest.split_once(|c| {
        let found = c == end && !escaped;
        escaped = c == '\\' && !escaped;
        found
    });
    let (taken, after) = found.unwrap_or((rest, ""));
    *rest = after;
    taken
}

fn awk(analysis: &mut Analysis, call: &Invocation) {
    let skipped = usize::from(!call.args.has(&["-f", "-e", "--file"]));
    let in_place =
        call.args.values(&["-i", "--include"]).any(|library| library.text.starts_with("inplace"));
    for file in
        call.args.operands_from(skipped).iter().filter(|operand| !operand.text.contains('='))
    {
        analysis.touch(if in_place { Write } else { Read }, file, false);
    }
    // Splitting at quotes gives code and strings in turn. `print > "x"` writes a file, but `$1 > "x"` only compares.
    let script = if skipped == 1 { call.args.operand(0) } else { "" };
    let (mut pieces, mut printing) = (script.split('"'), false);
    while let (Some(code), Some(string)) = (pieces.next(), pieces.next()) {
        let statement = code.rsplit([';', '{', '}', '\n']).next().unwrap_or(code);
        printing = statement.contains("print") || (printing && statement.len() == code.len());
        match statement.trim_end() {
            end if end.ends_with('>')
                && printing
                && end.matches('(').count() <= end.matches(')').count() =>
            {
                analysis.write(&Word::new(string))
            }
            end if end.ends_with('<') && end.contains("getline") => {
                analysis.read(&Word::new(string))
            }
            end if end.ends_with("system(") => drop(analysis.child_script(string)),
            _ => {}
        }
    }
    analysis.effects.opaque |= skipped == 0
        || script.contains("system")
        || (script.contains("print") && script.contains(['>', '|']));
}

fn query(analysis: &mut Analysis, call: &Invocation) -> Word {
    let args = &call.args;
    let subcommand = usize::from(matches!(args.operand(0), "e" | "eval" | "ea" | "eval-all"));
    // `yq file.yaml` needs no expression.
    let is_file = call.name == "yq"
        && args.operands.len() == subcommand + 1
        && !args.operand(subcommand).starts_with('.');
    let files =
        args.operands_from(subcommand + usize::from(!is_file && !args.has(&["-f", "--from-file"])));
    analysis.touch_all(
        if args.has(&["-i", "--inplace", "--in-place"]) { Write } else { Read },
        files,
        false,
    );
    for triple in call.words.windows(3) {
        if let [option, _, file] = triple
            && matches!(&*option.text, "--rawfile" | "--slurpfile")
        {
            analysis.read(file);
        }
    }
    // We cannot know the output, but if the expression assigns a dependency then the output holds that dependency.
    let assigned =
        args.operand(0).split_once("ependencies").and_then(|(_, rest)| rest.split_once('='));
    let assigned = assigned
        .filter(|(target, value)| !value.starts_with('=') && !target.contains(['|', '(', ')']));
    assigned.map_or_else(Word::unknown, |(target, value)| {
        let name =
            if target.trim() == "+" { value.split(':').next().unwrap_or(value) } else { target };
        let name = name.trim_matches(['.', '[', ']', '{', '"', ' ']);
        Word::new(format!("{UNKNOWN} \"dependencies\": {{\"{name}\": \"\"}}"))
    })
}

fn sd(analysis: &mut Analysis, call: &Invocation) {
    if call.args.has(&["-p", "--preview"]) {
        return analysis.touch_all(Read, call.args.operands_from(2), false);
    }
    let hunk = Hunk { old: call.args.operand(0).to_owned(), new: call.args.operand(1).to_owned() };
    edit_in_place(analysis, call.args.operands_from(2), vec![hunk]);
}

fn editor(analysis: &mut Analysis, call: &Invocation) {
    analysis.effects.opaque = true;
    for file in call.args.operands.iter().filter(|operand| !operand.text.starts_with('+')) {
        analysis.read(file);
        if !call.args.has(&["-R"]) {
            analysis.write(file);
        }
    }
}

fn line_endings(analysis: &mut Analysis, call: &Invocation) {
    for (at, file) in call.args.operands.iter().enumerate() {
        let is_input = call.args.has(&["-i", "--info"])
            || (call.args.has(&["-n", "--newfile"]) && at % 2 == 0);
        analysis.touch(if is_input { Read } else { Write }, file, false);
    }
}

fn apply_diff(analysis: &mut Analysis, call: &Invocation) {
    let args = &call.args;
    let source = args.value(&["-i", "--input"]).or(args.operands.get(1));
    let diff =
        source.map_or_else(|| call.stdin.clone(), |file| analysis.contents(file, call.stdin));
    if args.has(&["--dry-run", "--check", "-C"]) {
        return;
    }
    let strip = args.value(&["-p", "--strip"]).and_then(|count| count.text.parse().ok());
    analysis.child(args.value(&["-d", "--directory"]), |analysis| {
        match args.value(&["-o", "--output"]).or(args.operands.first()) {
            Some(file) => analysis.write(file),
            None => patch::apply(analysis, &diff.text, strip),
        }
    });
}

fn apply_envelope(analysis: &mut Analysis, call: &Invocation) {
    patch::apply(analysis, &call.words.first().unwrap_or(call.stdin).text, None);
}
