//! The files that git's queries open, and the names that they print.

use super::{Args, Pathspec, pathspec};
use crate::analyse::Analysis;
use crate::effects::Access::Read;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;

pub(super) fn follow(analysis: &mut Analysis, name: &str, args: &Args) -> Word {
    args.values(&["--output"]).for_each(|file| analysis.write(file));
    let names_only = args.has(&[
        "--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "-s",
    ]);
    let shows_text = match name {
        "log" => args.has(&["-p", "--patch", "-u"]),
        _ => matches!(name, "diff" | "show" | "blame" | "annotate" | "cat-file") && !names_only,
    };
    if name == "grep" {
        search(analysis, args);
    }
    for operand in args.operands.iter().filter(|operand| shows_text && operand.text != ".") {
        let spec = Pathspec::new(operand);
        match operand.text.split_once(':').filter(|_| !spec.has_magic()) {
            Some((_, file)) if file.starts_with("./") => analysis.read(&Word::new(file)),
            Some((_, file)) => analysis.read(&Word::new(path::join(analysis.site.root, file))),
            None if spec.excludes => {}
            None => drop(analysis.touch(Read, &spec.files(analysis), true)),
        }
    }
    let within = |paths: Vec<Word>, names: &str| {
        let each = pathspec::files(analysis, &paths)
            .into_iter()
            .map(|path| if path::has_extension(&path.text) { path } else { path.below(names) });
        Word::listing(&each.collect::<Vec<_>>())
    };
    match name {
        "rev-parse" if args.has(&["--show-toplevel"]) => Word::new(analysis.site.root),
        "ls-files" if args.has(&["-m", "-o", "-d", "--modified", "--others", "--deleted"]) => {
            Word::unknown().or_some_file()
        }
        "ls-files" => Word { skips_ignored: true, ..within(args.paths_from(0), "*") },
        "grep" if args.has(&["-l", "--files-with-matches"]) => {
            within(args.paths_from(1), &UNKNOWN.to_string())
        }
        "diff" if args.has(&["--name-only"]) => Word::unknown().or_some_file(),
        _ => Word::unknown(),
    }
}

/// `git grep` opens the tracked files below the current folder, unless it is given paths.
fn search(analysis: &mut Analysis, args: &Args) {
    let after_pattern = usize::from(!args.has(&["-e", "-f"]));
    let is_commit = |word: &Word| {
        let is_hash = word.text.len() > 6 && word.text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let names = ["HEAD", "origin/", "upstream/", "\u{1}"];
        is_hash
            || matches!(&*word.text, "main" | "master" | "develop")
            || names.iter().any(|start| word.text.starts_with(start))
    };
    let mut specs = args.operands_from(args.before_dashes.unwrap_or(0).max(after_pattern)).to_vec();
    specs.retain(|word| args.before_dashes.is_some() || !is_commit(word));
    if specs.is_empty() {
        specs.push(Word::new("."));
    }
    let skips_ignored =
        args.has(&["--exclude-standard"]) || !args.has(&["--no-index", "--no-exclude-standard"]);
    for files in pathspec::files(analysis, &specs) {
        analysis.touch(Read, &Word { skips_ignored, ..files }, true);
    }
}
