//! Follows git's subcommands.

use super::Role::Prints;
use super::{Args, Invocation, Program, files, program};
use crate::analyse::{Analysis, patch};
use crate::effects::Access::{self, Read, Remove, Write};
use crate::effects::{Extent, Fact, Run, Venue, Word, joined};
use crate::text::UNKNOWN;
use crate::{Site, path};

const GLOBAL: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];

/// What git prints when it is asked for the current branch. It counts as unknown text, except in a push.
pub const CURRENT_BRANCH: &str = "\u{1}\u{1}\u{1}";

/// The options of `checkout` and `switch` whose value names a new branch.
pub const NEW_BRANCH: &[&str] = &["-b", "-B", "-c", "-C", "--orphan", "--create", "--force-create"];

pub const PROGRAMS: &[Program] = &[program(&["git"], Prints(git)).valued(GLOBAL)];

/// Each subcommand's options that take a value.
const VALUED: &[(&[&str], &[&str])] = &[
    (
        &["commit"],
        &[
            "-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--date", "--trailer",
            "--fixup", "--squash",
        ],
    ),
    (
        &["merge", "tag", "notes", "stash", "revert", "cherry-pick"],
        &["-m", "-F", "-X", "--message", "--file", "--points-at"],
    ),
    (
        &["log", "show", "diff", "shortlog", "whatchanged"],
        &[
            "-n", "-S", "-G", "-L", "-U?", "--grep", "--author", "--since", "--until", "--output",
            "--max-count",
        ],
    ),
    (&["grep"], &["-e", "-f", "-A", "-B", "-C", "-m"]),
    (&["blame"], &["-L"]),
    (&["rebase"], &["-x", "--exec", "--onto"]),
    (&["checkout", "switch", "worktree"], NEW_BRANCH),
    (&["restore"], &["-s", "--source"]),
    (&["clean"], &["-e", "--exclude"]),
    (&["push"], &["-o", "--push-option", "--repo"]),
    (&["branch"], &["-u", "--format", "--sort"]),
    (&["config"], &["-f", "--file", "--type"]),
    (&["clone"], &["-b", "-o", "-c", "--branch", "--depth", "--origin", "--filter"]),
    (&["apply"], &["-p", "--directory", "--exclude", "--include"]),
    (
        &["archive", "format-patch"],
        &["-o", "--output", "--output-directory", "--prefix", "--format"],
    ),
];

/// Subcommands that never change anything.
const QUERIES: &[&str] = &[
    "status", "log", "diff", "show", "blame", "annotate", "grep", "ls-files", "ls-tree",
    "ls-remote", "rev-parse", "rev-list", "describe", "shortlog", "cat-file", "help", "version",
    "diff-tree", "diff-index", "diff-files", "merge-base", "name-rev", "for-each-ref", "show-ref",
    "show-branch", "count-objects", "check-ignore", "check-attr", "whatchanged", "range-diff",
    "cherry", "verify-commit", "verify-tag", "var",
];

/// Subcommands that change the repository. Those in `CHANGES_FILES` may also change working files that they do not
/// name.
const CHANGES: &[&str] = &[
    "add", "stage", "commit", "push", "reset", "rm", "mv", "tag", "branch", "remote", "config",
    "notes", "reflog", "init", "gc", "prune", "repack", "update-ref", "update-index",
    "symbolic-ref", "replace", "worktree", "submodule", "restore", "clean", "apply",
];
const CHANGES_FILES: &[&str] = &[
    "checkout", "switch", "merge", "rebase", "pull", "cherry-pick", "revert", "stash", "am",
    "bisect", "filter-branch", "filter-repo", "sparse-checkout",
];

/// Each row's subcommands change nothing when they are given one of its options or first operands, as in
/// `git stash list`. A `.` stands for no operand at all.
const REPORTS: &[(&[&str], &[&str])] = &[
    (&["stash"], &["list", "show"]),
    (&["remote"], &[".", "show", "get-url"]),
    (&["worktree", "sparse-checkout"], &["list"]),
    (&["submodule"], &[".", "status", "summary", "foreach"]),
    (&["notes"], &[".", "list", "show"]),
    (&["bisect"], &["log", "view", "visualize"]),
    (&["config"], &["get", "list", "-l", "--list", "--get", "--get-all", "--get-regexp"]),
    (
        &["tag"],
        &[
            ".", "-l", "--list", "-v", "--verify", "--contains", "--merged", "--no-merged",
            "--points-at",
        ],
    ),
    (
        &["branch"],
        &[
            ".", "-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged",
            "--points-at",
        ],
    ),
    (&["add", "clean", "rm", "mv", "push", "prune"], &["-n"]),
    (&["apply"], &["--check", "--stat", "--numstat", "--summary"]),
];

fn valued(subcommand: &str) -> &'static [&'static str] {
    VALUED.iter().find(|(names, _)| names.contains(&subcommand)).map_or(&[], |(_, valued)| valued)
}

/// Sorts the words from the subcommand on into options and operands.
pub fn sorted(words: &[Word]) -> Args {
    let (global, rest) = Args::leading(words, GLOBAL);
    rest.first().map_or(global, |subcommand| Args::parse(rest, valued(&subcommand.text)))
}

fn git(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (global, rest) = call.leading();
    let Some((subcommand, rest)) = rest.split_first() else { return Word::unknown() };
    let (name, args) = (subcommand.text.as_str(), Args::parse(rest, valued(&subcommand.text)));
    analysis.child(None, |analysis| {
        global.values(&["-C", "--work-tree"]).for_each(|folder| analysis.move_to(folder));
        if let Some(script) = inner_script(name, &args, rest) {
            let given = analysis.given;
            analysis.child_script(&script);
            analysis.given = given;
        }
        if asks_for_branch(name, &args) {
            return Word::new(CURRENT_BRANCH);
        }
        if QUERIES.contains(&name) {
            return query(analysis, name, &args);
        }
        if !only_reports(name, &args) {
            analysis.effects.opaque = true;
            change_repository(analysis, name, &args, call.stdin);
            change_files(analysis, name, &args, call.stdin);
        }
        Word::unknown()
    })
}

fn asks_for_branch(name: &str, args: &Args) -> bool {
    let is_about_head = matches!(args.operands.as_slice(), [only] if only.text == "HEAD");
    match name {
        "branch" => args.has(&["--show-current"]),
        "rev-parse" => is_about_head && args.has(&["--abbrev-ref"]),
        "symbolic-ref" => is_about_head && args.has(&["--short"]),
        _ => false,
    }
}

/// One run of git that may change something.
pub struct Subcommand<'r> {
    pub name: &'r str,
    /// The words after the name.
    pub args: Args,
    /// The absolute folder that it works in. It may hold [`UNKNOWN`].
    pub folder: String,
}

impl<'r> Subcommand<'r> {
    pub fn of(run: &'r Run) -> Option<Self> {
        let (_, rest) = Args::leading(run.words.get(1..).filter(|_| run.program == "git")?, GLOBAL);
        let (name, rest) = rest.split_first()?;
        let (name, args) = (name.text.as_str(), Args::parse(rest, valued(&name.text)));
        let folder = folder(run);
        (!QUERIES.contains(&name) && !only_reports(name, &args)).then_some(Self {
            name,
            args,
            folder,
        })
    }
}

/// The absolute folder that a run of git works in. It may hold [`UNKNOWN`].
pub fn folder(run: &Run) -> String {
    let (global, _) = Args::leading(run.words.get(1..).unwrap_or_default(), GLOBAL);
    global.values(&["-C"]).fold(run.cwd.to_string(), |from, to| path::resolve(&from, &to.text))
}

/// A command that git itself runs.
fn inner_script(name: &str, args: &Args, words: &[Word]) -> Option<String> {
    match (name, args.operand(0)) {
        ("submodule", "foreach") | ("bisect", "run") => {
            Some(joined(Args::leading(words.get(1..)?, &[]).1))
        }
        ("rebase", _) => Some(args.value(&["-x", "--exec"])?.text.clone()),
        _ => None,
    }
}

fn only_reports(name: &str, args: &Args) -> bool {
    let first = if args.operands.is_empty() { "." } else { args.operand(0) };
    let reports = REPORTS
        .iter()
        .any(|(names, signs)| names.contains(&name) && (signs.contains(&first) || args.has(signs)));
    let gets = matches!(name, "config" | "symbolic-ref")
        && args.operands.len() == 1
        && !args.has(&["--unset", "--unset-all", "-d"]);
    let shows_log = name == "reflog" && !matches!(first, "expire" | "delete" | "drop");
    args.has(&["--help", "-h", "--dry-run"])
        || gets
        || shows_log
        || (reports && !args.has(&["--apply", "-u", "--set-upstream-to", "--unset-upstream"]))
}

fn query(analysis: &mut Analysis, name: &str, args: &Args) -> Word {
    args.values(&["--output"]).for_each(|file| analysis.write(file));
    let names_only = args.has(&[
        "--stat", "--name-only", "--name-status", "--numstat", "--shortstat", "--quiet", "-s",
    ]);
    let shows_text = match name {
        "log" => args.has(&["-p", "--patch", "-u"]),
        _ => {
            matches!(name, "diff" | "show" | "blame" | "annotate" | "cat-file" | "grep")
                && !names_only
        }
    };
    let operands = args.operands_from(usize::from(name == "grep" && !args.has(&["-e", "-f"])));
    for operand in operands
        .iter()
        .filter(|operand| shows_text && operand.text != "." && !operand.text.starts_with(":!"))
    {
        match operand.text.split_once(':') {
            Some((_, file)) if file.starts_with("./") => analysis.read(&Word::new(file)),
            Some((_, file)) => analysis.read(&Word::new(path::join(analysis.site.root, file))),
            None => drop(analysis.touch(Read, &pathspec(analysis.site, operand), true)),
        }
    }
    let within = |paths: Vec<Word>, names: &str| {
        let each = paths
            .iter()
            .map(|spec| pathspec(analysis.site, spec))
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

fn change_repository(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let new_branch = matches!(name, "checkout" | "switch")
        && args.has(&["-b", "-B", "-c", "-C"])
        && args.operands.is_empty();
    let files = CHANGES_FILES.contains(&name) && !new_branch;
    if CHANGES.contains(&name) || CHANGES_FILES.contains(&name) {
        let created = args
            .operands
            .first()
            .filter(|_| name == "init")
            .and_then(|folder| analysis.absolute(&folder.text));
        analysis.note(Fact::Repository {
            folder: created.map_or_else(|| analysis.scope.cwd.clone(), Into::into),
            files,
        });
    }
    if matches!(name, "commit" | "merge" | "tag" | "notes") {
        let mut paragraphs: Vec<Word> = args.values(&["-m", "--message"]).cloned().collect();
        paragraphs
            .extend(args.values(&["-F", "--file"]).map(|file| analysis.contents(file, stdin)));
        let is_whole =
            name == "commit" && !paragraphs.is_empty() && !args.has(&["--fixup", "--squash"]);
        let extent = match (is_whole, args.has(&["-s", "--signoff"])) {
            (true, false) => Extent::Whole,
            (true, true) => Extent::Unsigned,
            (false, _) => Extent::Part,
        };
        paragraphs.extend(args.values(&["--trailer"]).cloned());
        analysis.message_in(Venue::Commit, extent, &paragraphs);
    }
}

fn change_files(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let after_dashes = args.before_dashes.map(|at| args.operands_from(at));
    match name {
        "checkout" => match (after_dashes, args.operands.split_first()) {
            (Some(paths), _) => touch(analysis, Write, paths, args),
            (None, Some((first, rest))) if !args.has(&["-b", "-B", "--orphan"]) => {
                touch(analysis, Write, rest, args);
                let is_path = looks_like_a_path(&first.text);
                if let Some(touch) = analysis.touch(Write, &pathspec(analysis.site, first), true) {
                    touch.if_present = !is_path;
                }
            }
            _ => {}
        },
        "restore" if !args.has(&["-S", "--staged"]) || args.has(&["-W", "--worktree"]) => {
            touch(analysis, Write, &args.operands, args)
        }
        "rm" if !args.has(&["--cached"]) => touch(analysis, Remove, &args.operands, args),
        "stash" if args.operand(0) == "push" => touch(analysis, Write, args.operands_from(1), args),
        "stash" => touch(analysis, Write, after_dashes.unwrap_or_default(), args),
        "reset" if args.has(&["--hard"]) => {
            let inside = analysis.site.relative(&analysis.scope.cwd).is_some();
            touch(
                analysis,
                Write,
                &[Word::new(if inside { analysis.site.root } else { "." })],
                args,
            );
        }
        "clean" => touch(analysis, Remove, &args.paths_from(0), args),
        "mv" => {
            let Some((target, sources)) = args.operands.split_last() else { return };
            analysis.touch_all(Remove, sources, true);
            sources.iter().for_each(|source| {
                analysis.write(&files::destination(source, target, sources.len() > 1))
            });
        }
        "apply" | "am" if !args.has(&["--cached"]) => {
            let diff = analysis.contents(args.operands.first().unwrap_or(&Word::new("-")), stdin);
            patch::apply(
                analysis,
                &diff.text,
                args.value(&["-p"]).and_then(|count| count.text.parse().ok()),
            );
        }
        "clone" => {
            let named = Word::new(path::name(args.operand(0)).trim_end_matches(".git"));
            analysis.write_within(args.operands.get(1).unwrap_or(&named));
        }
        "submodule" if matches!(args.operand(0), "update" | "deinit") => {
            touch(analysis, Write, args.operands_from(1), args)
        }
        "archive" => args.values(&["-o", "--output"]).for_each(|file| analysis.write(file)),
        "format-patch" if !args.has(&["--stdout"]) => {
            analysis
                .write_within(args.value(&["-o", "--output-directory"]).unwrap_or(&Word::new(".")));
        }
        _ => {}
    }
}

fn touch(analysis: &mut Analysis, access: Access, pathspecs: &[Word], args: &Args) {
    let excluded = |spec: &Word| {
        [":!", ":^", ":(exclude)"]
            .iter()
            .find_map(|sign| spec.text.strip_prefix(sign))
            .map(str::to_owned)
    };
    let mut filter = Word::default();
    pathspecs.iter().filter_map(excluded).for_each(|glob| filter.leave_out(&glob));
    args.values(&["-e", "--exclude"]).for_each(|glob| filter.leave_out(&glob.text));
    for spec in pathspecs.iter().filter(|spec| excluded(spec).is_none()) {
        let mut files = pathspec(analysis.site, spec);
        files.append(&filter);
        analysis.touch(access, &files, true);
    }
}

/// The files that a path given to git stands for. git expands a quoted glob itself, and matches it at any depth.
fn pathspec(site: &Site, word: &Word) -> Word {
    // A star in the name of the project's own folder is not a wildcard.
    let own = path::within(site.root, &word.text).unwrap_or(&word.text);
    let Some(star) = own.find('*') else { return word.clone() };
    if word.wild {
        return word.clone().with_stars_expanded();
    }
    let name_start = own.split_at(star).0.rfind('/').map_or(0, |slash| slash + 1);
    let (folder, names) = word.text.split_at(word.text.len() - own.len() + name_start);
    Word::pattern(folder).below(names)
}

/// Whether an operand of `checkout` looks like a path and not like a branch or tag, such as `v1.2` or `release/2.x`.
pub fn looks_like_a_path(text: &str) -> bool {
    let extension = path::name(text).rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = extension.starts_with(|c: char| c.is_ascii_alphabetic()) && extension != "x";
    is_file || text.starts_with('.') || text.ends_with('/') || text.contains('*')
}
