//! Follows `find` and `fd`. We turn their tests into a glob, and pass that glob to actions such as `-delete`.

use super::Role::Prints;
use super::{Invocation, Program, program, wrappers};
use crate::analyse::Analysis;
use crate::effects::Access::Remove;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;

pub const PROGRAMS: &[Program] = &[
    program(&["find"], Prints(find)),
    program(&["fd", "fdfind"], Prints(fd)).valued(&[
        "-e", "-t", "-d", "-E", "-S", "--extension", "--type", "--max-depth", "--exclude", "--size",
    ]),
];

/// These tests choose files by something other than their names, so we cannot tell which files they choose.
const UNSEEN_TESTS: &[&str] = &[
    "-empty", "-size", "-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-newer",
    "-newermt", "-perm", "-user", "-group", "-regex", "-iregex", "-xtype",
];

const MAX_ALTERNATIVES: usize = 32;

#[derive(Default)]
struct Query<'w> {
    names: Vec<&'w str>,
    paths: Vec<&'w str>,
    except: Vec<&'w str>,
    shallow: bool,
    unseen: bool,
    folders_only: bool,
    deletes: bool,
    commands: Vec<&'w [Word]>,
}

fn find(analysis: &mut Analysis, call: &Invocation) -> Word {
    let options = call
        .words
        .iter()
        .take_while(|word| matches!(word.text.as_str(), "-H" | "-L" | "-P" | "-E"))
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
        wrappers::run_for_each(analysis, command, "{}", &found);
    }
    if query.commands.is_empty() { Word::listing(&found) } else { Word::unknown() }
}

fn parse<'w>(analysis: &mut Analysis, mut words: &'w [Word]) -> Query<'w> {
    let (mut query, mut negated) = (Query::default(), false);
    while let Some((word, rest)) = words.split_first() {
        let value = rest.first().map_or("", |value| value.text.as_str());
        words = rest;
        match word.text.as_str() {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" if negated => {
                query.except.push(value)
            }
            "-name" | "-iname" => query.names.push(value),
            "-path" | "-ipath" | "-wholename" => query.paths.push(value),
            "-prune" if !rest.iter().take(1).any(|next| next.text.starts_with("-exec")) => {
                query.except.extend(query.names.drain(..).chain(query.paths.drain(..)));
                query.folders_only = false;
            }
            "-maxdepth" => query.shallow = value == "1",
            "-type" => {
                query.folders_only = value == "d";
                query.unseen |= value == "l";
            }
            "-delete" => query.deletes = true,
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => analysis.write(&Word::new(value)),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let (command, after) = rest.split_at(
                    rest.iter().take_while(|word| !matches!(word.text.as_str(), ";" | "+")).count(),
                );
                query.commands.push(command);
                words = after;
            }
            test => query.unseen |= UNSEEN_TESTS.contains(&test),
        }
        negated = matches!(word.text.as_str(), "!" | "-not");
    }
    query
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
        let unnamed = [if self.folders_only { "\u{1}" } else { "*" }];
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
        _ => UNKNOWN.to_string(),
    };
    let name = args
        .value(&["-e", "--extension"])
        .map_or(stem.clone(), |extension| format!("{stem}.{}", extension.text));
    let visit = |start: &Word| {
        let mut files = Word {
            skips_hidden: !args.has(&["-H", "--hidden", "-u"]),
            skips_ignored: !args.has(&["-I", "-u"]),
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
    wrappers::run_for_each(analysis, &command, "{}", &found);
    Word::unknown()
}
