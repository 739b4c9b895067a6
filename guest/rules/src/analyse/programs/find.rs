//! Follows `find` and `fd`. We turn their tests into a glob, and pass that glob to actions such as `-delete`.

use super::Role::Prints;
use super::{Invocation, Program, program, repeaters};
use crate::analyse::Analysis;
use crate::effects::Access::Remove;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;
use std::borrow::Cow;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["find"], Prints(find)),
    program(&["fd", "fdfind"], Prints(fd)).valued(&[
        "-e", "-t", "-d", "-E", "-S", "--extension", "--type", "--max-depth", "--exclude",
        "--size", "--changed-within", "--changed-before", "--owner",
    ]),
];

/// These tests choose only odd files, which a rule is unlikely to be about. Any other test that we cannot decide, such
/// as `-mtime +7`, may match every file.
const ODD_FILES: &[&[&str]] = &[
    &["-empty"],
    &["-size", "0"],
    &["-size", "0c"],
    &["-xtype"],
    &["-type", "l"],
    &["-type", "s"],
    &["-type", "p"],
];

const MAX_ALTERNATIVES: usize = 32;

#[derive(Default)]
struct Query<'w> {
    names: Vec<Cow<'w, str>>,
    paths: Vec<&'w str>,
    except: Vec<Cow<'w, str>>,
    shallow: bool,
    unseen: bool,
    folders_only: bool,
    deletes: bool,
    commands: Vec<&'w [Word]>,
}

/// The tests that `-o` joins, as far as they have been read.
#[derive(Default)]
struct Choice {
    /// Whether the current side tests the name, and whether it tests the age or size.
    side: (bool, bool),
    has_named_side: bool,
    has_unnamed_side: bool,
}

impl Choice {
    /// Whether `word` ends a choice such as `-name '*.tmp' -o -mtime +30`, which a file of any name may pass.
    fn takes_any_name(&mut self, word: &str, is_last: bool) -> bool {
        self.side.0 |= word.ends_with("name") || word.ends_with("path") || word.ends_with("regex");
        self.side.1 |=
            word.ends_with("time") || word.ends_with("min") || matches!(word, "-size" | "-newer");
        let ends = is_last || matches!(word, "(" | ")" | "-prune" | "-exec");
        if ends || matches!(word, "-o" | "-or") {
            let (is_named, is_tested) = std::mem::take(&mut self.side);
            self.has_named_side |= is_named;
            self.has_unnamed_side |= is_tested && !is_named;
        }
        let Self { has_named_side, has_unnamed_side, .. } =
            if ends { std::mem::take(self) } else { Self::default() };
        has_named_side && has_unnamed_side
    }
}

fn find(analysis: &mut Analysis, call: &Invocation) -> Word {
    let options = call
        .words
        .iter()
        .take_while(|word| {
            matches!(
                word.text.as_str(),
                "-H" | "-L" | "-P" | "-E" | "-X" | "-d" | "-s" | "-x" | "-f"
            )
        })
        .count();
    let (_, words) = call.words.split_at(options);
    let (starts, expression) = words
        .split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
    let query = parse(analysis, expression);
    let here = [Word::new(".")];
    let starts = if starts.is_empty() { &here } else { starts };
    let found: Vec<Word> =
        starts.iter().take(MAX_ALTERNATIVES).flat_map(|start| query.files(start)).collect();
    if query.deletes {
        analysis.touch_all(Remove, &found, false);
    }
    for command in &query.commands {
        repeaters::run_for_each(analysis, command, "{}", &found);
    }
    if query.commands.is_empty() { Word::listing(&found) } else { Word::unknown() }
}

fn parse<'w>(analysis: &mut Analysis, mut words: &'w [Word]) -> Query<'w> {
    let (mut query, mut negated, mut choice) = (Query::default(), false, Choice::default());
    while let Some((word, rest)) = words.split_first() {
        let value = rest.first().map_or("", |value| value.text.as_str());
        words = rest;
        query.unseen |=
            !negated && ODD_FILES.iter().any(|test| [&*word.text, value].starts_with(test));
        if choice.takes_any_name(&word.text, rest.is_empty()) {
            query.names.push("*".into());
        }
        match word.text.as_str() {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" if negated => {
                query.except.push(value.into())
            }
            "-name" => query.names.push(value.into()),
            "-iname" => query.names.extend([value.into(), value.to_lowercase().into()]),
            // The name says too little if the expression also chooses folders.
            "-regex" | "-iregex" if !negated && has_folders(value) => {
                query.names.push("\u{1}".into())
            }
            "-regex" | "-iregex" if !negated => query.names.push(last_name(value).into()),
            "-path" | "-ipath" | "-wholename" => query.paths.push(value),
            "-prune" if !rest.iter().take(1).any(|next| next.text.starts_with("-exec")) => {
                query
                    .except
                    .extend(query.names.drain(..).chain(query.paths.drain(..).map(Cow::from)));
                query.folders_only = false;
            }
            "-maxdepth" => query.shallow = value == "1",
            "-depth" => query.shallow |= value == "1",
            "-type" => query.folders_only = value == "d" && !negated,
            "-delete" => {
                // It does not wait for the tests that come after it.
                if query.names.is_empty() && query.paths.is_empty() && !query.folders_only {
                    query.names.push("*".into());
                }
                query.deletes = true;
            }
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => analysis.write(&Word::new(value)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let (command, after) = rest.split_at(
                    rest.iter().take_while(|word| !matches!(word.text.as_str(), ";" | "+")).count(),
                );
                query.commands.push(command);
                words = after;
            }
            _ => {}
        }
        negated = matches!(word.text.as_str(), "!" | "-not");
    }
    query
}

fn has_folders(regex: &str) -> bool {
    let folders = regex.rsplit_once('/').map_or("", |(folders, _)| folders);
    folders.contains(char::is_alphanumeric) && last_name(regex) == "*"
}

/// A glob for the names that a regular expression for a whole path takes in, such as `*.{csv,tsv}` for
/// `.*\.(csv|tsv)`. The name is unknown if the expression is any harder than that.
fn last_name(regex: &str) -> String {
    let regex = regex.trim_start_matches('^').trim_end_matches('$').replace("[^/]", ".");
    let name = regex.rsplit('/').next().unwrap_or(&regex).replace(".*", "*").replace(".+", "*");
    let glob = name.replace('\\', "").replace('(', "{").replace(')', "}").replace('|', ",");
    let is_simple = glob.chars().all(|c| c.is_alphanumeric() || "*._-{},".contains(c));
    if is_simple { glob } else { UNKNOWN.to_string() }
}

impl Query<'_> {
    fn files(&self, start: &Word) -> Vec<Word> {
        let mut start = start.clone();
        self.except.iter().for_each(|glob| start.leave_out(glob));
        if path::has_extension(&start.text) {
            return vec![start];
        }
        // In `-path`, a wildcard also matches a slash.
        let of_path = |glob: &&str| {
            let files = match glob.strip_prefix("*/") {
                Some(rest) => start.below(rest),
                None => start.moved_to(&Word::pattern(glob)),
            };
            files.with_text(files.text.strip_suffix("/*").unwrap_or(&files.text))
        };
        let of_name = |folder: &Word, name: &str| {
            let name =
                if self.unseen { name.replace('*', &UNKNOWN.to_string()) } else { name.to_owned() };
            if self.shallow { folder.join(&Word::pattern(&name)) } else { folder.below(&name) }
        };
        let unnamed = [Cow::from(if self.folders_only { "\u{1}" } else { "*" })];
        let names = if self.names.is_empty() { &unnamed } else { self.names.as_slice() };
        let folders: Vec<Word> = self.paths.iter().take(MAX_ALTERNATIVES).map(of_path).collect();
        let folders = if folders.is_empty() { std::slice::from_ref(&start) } else { &folders };
        let files = folders.iter().flat_map(|folder| {
            let is_file = path::has_extension(&folder.text);
            names
                .iter()
                .map(move |name| if is_file { folder.clone() } else { of_name(folder, name) })
        });
        files.take(MAX_ALTERNATIVES).collect()
    }
}

fn fd(analysis: &mut Analysis, call: &Invocation) -> Word {
    let own = call
        .words
        .iter()
        .take_while(|word| !matches!(word.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"))
        .count();
    let (own, command) = call.words.split_at(own);
    let args = super::Args::parse(own, call.valued);
    let stem = match args.operand(0) {
        "" | "." => "*".to_owned(),
        glob if args.has(&["-g", "--glob"]) => glob.to_owned(),
        regex if regex.contains('/') => UNKNOWN.to_string(),
        regex => {
            let star = |is_anchored| if is_anchored { "" } else { "*" };
            let (start, end) = (star(regex.starts_with('^')), star(regex.ends_with('$')));
            format!("{start}{}{end}", last_name(regex)).replace("**", "*")
        }
    };
    let name = args
        .value(&["-e", "--extension"])
        .map_or(stem.clone(), |extension| format!("{stem}.{}", extension.text));
    let visit = |start: &Word| {
        let mut files = Word {
            skips_hidden: !args.has(&["-H", "--hidden", "-u"]),
            skips_ignored: !args.has(&["-I", "-u", "--no-ignore"]),
            ..start.below(&name)
        };
        args.values(&["-E", "--exclude"]).for_each(|glob| files.leave_out(&glob.text));
        files
    };
    let found: Vec<Word> = args.paths_from(1).iter().take(MAX_ALTERNATIVES).map(visit).collect();
    let mut command = command.get(1..).unwrap_or_default().to_vec();
    if command.is_empty() {
        return Word::listing(&found);
    }
    if !command.iter().any(|word| word.text.contains("{}")) {
        command.push(Word::new("{}"));
    }
    repeaters::run_for_each(analysis, &command, "{}", &found);
    Word::unknown()
}
