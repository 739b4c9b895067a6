//! Programs that search the contents of files. Their pattern is never a path.

use super::Role::Prints;
use super::{Args, Invocation, Program, program, readers};
use crate::analyse::Analysis;
use crate::effects::Access::Read;
use crate::effects::Word;
use crate::path;
use crate::text::UNKNOWN;

pub(super) const PROGRAMS: &[Program] = &[
    program(&["grep", "egrep", "fgrep", "zgrep", "ugrep"], Prints(search))
        .valued(&[
            "-e", "-f", "-m", "-A", "-B", "-C", "-d", "-D", "--regexp", "--file", "--max-count",
            "--after-context", "--before-context", "--context", "--include", "--exclude",
            "--exclude-dir", "--label", "--directories",
        ])
        .inputs(&["-f", "--file"]),
    program(&["rg", "ag", "ack"], Prints(search))
        .valued(&[
            "-e", "-f", "-m", "-A", "-B", "-C", "-g", "-t", "-T", "-r", "-j", "-M", "-E", "-d",
            "--regexp", "--file", "--max-count", "--after-context", "--before-context",
            "--context", "--glob", "--iglob", "--type", "--type-not", "--type-add", "--replace",
            "--threads", "--max-columns", "--max-depth", "--max-filesize", "--color", "--sort",
            "-.!", "--encoding", "--ignore", "--ignore-dir", "--ignore-file",
        ])
        .inputs(&["-f", "--file"]),
];

/// The options whose value is a glob for the files to search.
const CHOOSING: &[&str] = &["--include", "-g", "--glob", "--iglob"];

/// ripgrep's names for file types, where they are not the extension.
const TYPES: &[(&str, &str)] = &[
    ("rust", "rs"),
    ("py", "{py,pyi}"),
    ("python", "{py,pyi}"),
    ("typescript", "{ts,tsx,cts,mts}"),
    ("c", "{c,h}"),
    ("cpp", "{cpp,cc,cxx,hpp,hh,h}"),
    ("csharp", "cs"),
    ("kotlin", "{kt,kts}"),
    ("config", "{cfg,conf,config,ini}"),
    ("sh", "{sh,bash,zsh}"),
    ("ruby", "rb"),
    ("markdown", "md"),
    ("yaml", "{yaml,yml}"),
    ("ts", "{ts,tsx}"),
    ("js", "{js,jsx,mjs,cjs,vue}"),
];

/// The files under `start` that a search with these globs visits. A glob starting with `!` leaves files out.
pub fn narrowed<'g>(start: &Word, globs: impl Iterator<Item = &'g str>) -> Vec<Word> {
    let (mut start, mut wanted) = (start.clone(), Vec::new());
    for glob in globs.take(32) {
        match glob.strip_prefix('!') {
            Some(unwanted) => start.leave_out(unwanted),
            None => wanted.push(glob),
        }
    }
    if wanted.is_empty() || path::has_extension(&start.text) {
        return vec![start];
    }
    // A file that matches a given glob is searched even if it is hidden or ignored.
    (start.skips_hidden, start.skips_ignored) = (false, false);
    wanted.iter().map(|glob| start.below(glob.trim_start_matches("**/"))).collect()
}

fn search(analysis: &mut Analysis, call: &Invocation) -> Word {
    let args = &call.args;
    let walks = !call.name.ends_with("grep");
    let first_path = usize::from(!args.has(&["-e", "-f", "--regexp", "--file", "--files"]));
    let recursive = walks
        || args.has(&["-r", "-R", "--recursive", "--dereference-recursive"])
        || args.value(&["-d", "--directories"]).is_some_and(|action| action.text == "recurse");
    let is_piped = args.operands_from(first_path).is_empty()
        && (!recursive || (walks && analysis.scope.piped));
    if is_piped || args.has(&["--type-list"]) {
        return readers::some_of(call.stdin);
    }
    let (globs, mut found) = (globs(args), Vec::new());
    let (skips_hidden, skips_ignored) = skipped(call);
    for mut start in args.paths_from(first_path) {
        start.skips_hidden |= skips_hidden;
        start.skips_ignored |= skips_ignored;
        for mut files in narrowed(&start, globs.iter().map(String::as_str)) {
            // Unlike a glob, a type does not bring back what is ignored.
            files.skips_ignored |= start.skips_ignored && !args.has(CHOOSING);
            let whole_folder =
                recursive && files.text == start.text && !path::has_extension(&files.text);
            if args.has(&["--files"]) {
                found.push(if whole_folder { files.below("*") } else { files });
                continue;
            }
            analysis.touch(Read, &files, whole_folder);
            found.push(match () {
                () if whole_folder || files.text != start.text => start.below(&UNKNOWN.to_string()),
                () if files.wild => readers::some_of(&files).first_line(),
                () => files,
            });
        }
    }
    if args.has(&["-l", "-L", "--files-with-matches", "--files-without-match", "--files"]) {
        Word::listing(&found)
    } else {
        Word::unknown()
    }
}

/// Whether the search passes over hidden files, and whether it passes over those that git ignores.
fn skipped(call: &Invocation) -> (bool, bool) {
    let args = &call.args;
    let unrestricted = args.count(&["-u", "--unrestricted"]);
    match call.name {
        "rg" => {
            let shows_hidden = args.has(&["--hidden", "-."]);
            let shows_ignored = args.has(&["--no-ignore", "--no-ignore-vcs"]);
            (unrestricted < 2 && !shows_hidden, unrestricted < 1 && !shows_ignored)
        }
        "ag" => (
            unrestricted == 0 && !args.has(&["--hidden"]),
            unrestricted == 0 && !args.has(&["-U", "-a", "--skip-vcs-ignores", "--all-types"]),
        ),
        _ => (false, false),
    }
}

fn globs(args: &Args) -> Vec<String> {
    let of_type = |name: &Word| {
        let extension = TYPES
            .iter()
            .find(|(known, _)| *known == name.text)
            .map_or(&*name.text, |(_, extension)| extension);
        format!("*.{extension}")
    };
    let any_case = args.values(&["--iglob"]).map(|glob| glob.text.to_lowercase());
    let wanted = args.values(CHOOSING).map(|glob| glob.text.clone()).chain(any_case);
    let unwanted = args
        .values(&["--exclude", "--exclude-dir", "--ignore", "--ignore-dir"])
        .map(|glob| format!("!{}", glob.text));
    let types = args.values(&["-t", "--type"]).map(of_type);
    let other_types = args.values(&["-T", "--type-not"]).map(|name| format!("!{}", of_type(name)));
    wanted.chain(unwanted).chain(types).chain(other_types).collect()
}
