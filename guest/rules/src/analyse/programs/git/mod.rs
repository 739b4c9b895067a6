//! Follows git's subcommands.

mod aliases;
mod pathspec;

pub use pathspec::Pathspec;

use super::Role::Prints;
use super::{Args, Invocation, Program, files, program, settings, spellings};
use crate::analyse::{Analysis, patch};
use crate::effects::Access::{self, Read, Remove, Write};
use crate::effects::{Extent, Fact, Machine, Run, Spares, Venue, Word, joined};
use crate::path;
use crate::text::UNKNOWN;

pub const GLOBAL: &[&str] = &[
    "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source",
    "--super-prefix", "--shallow-file",
];

/// What git prints when it is asked for the current branch. It counts as unknown text, except in a push.
pub const CURRENT_BRANCH: &str = "\u{1}\u{1}\u{1}";

/// The options of `checkout` and `switch` whose value names a new branch.
pub const NEW_BRANCH: &[&str] = &["-b", "-B", "-c", "-C", "--orphan", "--create", "--force-create"];

pub const PROGRAMS: &[Program] = &[program(&["git"], Prints(git)).valued(GLOBAL)];

/// The usual first parts of the name of a branch.
const BRANCH_GROUPS: &[&str] = &[
    "feature", "feat", "fix", "bugfix", "hotfix", "release", "chore", "origin", "dependabot",
    "renovate",
];

/// Each subcommand's options that take a value.
const VALUED: &[(&[&str], &[&str])] = &[
    (
        &["commit"],
        &[
            "-m", "-F", "-C", "-c", "-t", "-u?", "-S?", "--message", "--file", "--author",
            "--date", "--trailer", "--fixup", "--squash", "--cleanup", "--template",
            "--reuse-message", "--reedit-message", "--pathspec-from-file",
        ],
    ),
    (
        &["merge", "tag", "notes", "stash", "revert", "cherry-pick"],
        &[
            "-m", "-F", "-X", "--message", "--file", "--points-at", "--strategy",
            "--strategy-option", "--sort", "--format",
        ],
    ),
    (
        &["log", "show", "diff", "shortlog", "whatchanged"],
        &[
            "-n", "-S", "-G", "-L", "-U?", "--grep", "--author", "--since", "--until", "--output",
            "--max-count",
        ],
    ),
    (
        &["grep"],
        &[
            "-e", "-f", "-A", "-B", "-C", "-m", "--max-depth", "--max-count", "--threads",
            "--context", "--after-context", "--before-context",
        ],
    ),
    (&["blame"], &["-L"]),
    (
        &["rebase", "pull"],
        &["-x", "-s", "-X", "--exec", "--onto", "--strategy", "--strategy-option", "--depth"],
    ),
    (&["subtree"], &["-P", "-m", "-b", "--prefix", "--message", "--branch"]),
    (&["checkout", "switch", "worktree"], NEW_BRANCH),
    (&["restore"], &["-s", "--source", "--pathspec-from-file"]),
    (&["clean"], &["-e", "--exclude"]),
    (&["push"], &["-o", "--push-option", "--repo", "--receive-pack", "--recurse-submodules"]),
    (&["branch"], &["-u", "--format", "--sort"]),
    (&["config"], &["-f", "--file", "--type", "--default", "--comment"]),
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
    "symbolic-ref", "replace", "worktree", "submodule", "restore", "clean", "apply", "send-pack",
    "read-tree", "checkout-index", "lfs", "maintenance",
];
const CHANGES_FILES: &[&str] = &[
    "checkout", "switch", "merge", "rebase", "pull", "cherry-pick", "revert", "stash", "am",
    "bisect", "filter-branch", "filter-repo", "sparse-checkout", "subtree",
];
/// Other subcommands of git's own. An alias cannot take their names.
const OTHERS: &[&str] =
    &["fetch", "clone", "archive", "format-patch", "merge-tree", "fsck", "bundle"];

/// Each row's subcommands change nothing when they are given one of its options or first operands, as in
/// `git stash list`. A `.` stands for no operand at all.
const REPORTS: &[(&[&str], &[&str])] = &[
    (&["stash"], &["list", "show"]),
    (&["remote"], &[".", "show", "get-url"]),
    (&["worktree", "sparse-checkout"], &["list"]),
    (&["submodule"], &[".", "status", "summary", "foreach"]),
    (&["notes"], &[".", "list", "show"]),
    (&["subtree"], &["split"]),
    (&["lfs"], &[".", "ls-files", "status", "env", "version", "logs", "locks", "fetch"]),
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
    (&["add", "clean", "rm", "mv", "push", "prune", "worktree", "remote"], &["-n"]),
    (&["apply"], &["--check", "--stat", "--numstat", "--summary"]),
];

fn valued(subcommand: &str) -> &'static [&'static str] {
    VALUED.iter().find(|(names, _)| names.contains(&subcommand)).map_or(&[], |(_, valued)| valued)
}

/// Sorts words that a subcommand is given into options and operands.
fn parse(subcommand: &str, words: &[Word]) -> Args {
    Args::parse(&spellings::written_out("git", subcommand, words), valued(subcommand))
}

/// Sorts the words from the subcommand on into options and operands.
pub fn sorted(words: &[Word]) -> Args {
    let (_, rest) = Args::leading(words, GLOBAL);
    rest.first().map(|subcommand| parse(&subcommand.text, rest)).unwrap_or_default()
}

fn git(analysis: &mut Analysis, call: &Invocation) -> Word {
    let (global, rest) = call.leading();
    let Some((subcommand, rest)) = rest.split_first() else { return Word::unknown() };
    let (name, args) = (subcommand.text.as_str(), parse(&subcommand.text, rest));
    let is_built_in =
        [QUERIES, CHANGES, CHANGES_FILES, OTHERS].iter().any(|all| all.contains(&name));
    if !is_built_in && let Some(output) = aliases::follow(analysis, call, &global, name, rest) {
        return output;
    }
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
            other_route(analysis, name, &args);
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
        let (name, args) = (name.text.as_str(), parse(&name.text, rest));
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
    if run.machine != Machine::This {
        return UNKNOWN.to_string();
    }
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

/// Records the plain command that does what this one does, so that a rule on `git push` stops `git subtree push`.
fn other_route(analysis: &mut Analysis, name: &str, args: &Args) {
    let branch = args.operand(0).strip_prefix("refs/heads/");
    match (name, args.operand(0), branch) {
        ("subtree", "push", _) => analysis.amounts_to(&["git", "push"], args.operands_from(1)),
        ("send-pack", ..) => analysis.amounts_to(&["git", "push"], &args.operands),
        ("update-ref", _, Some(branch)) if args.has(&["-d"]) => {
            analysis.amounts_to(&["git", "branch", "-D", branch], &[])
        }
        _ => {}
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
        let names = ["HEAD", "origin/", "upstream/", "$", "\u{1}"];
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

fn change_repository(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let new_branch = matches!(name, "checkout" | "switch")
        && args.has(&["-b", "-B", "-c", "-C"])
        && args.operands.is_empty();
    let files = CHANGES_FILES.contains(&name) && !new_branch;
    if name == "config"
        && let Some(file) = settings_file(analysis, args)
    {
        return analysis.write(&file);
    }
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

/// The file that `git config` changes, unless that is the repository's own.
fn settings_file(analysis: &Analysis, args: &Args) -> Option<Word> {
    match () {
        () if args.has(&["--global"]) => Some(settings::users_file(analysis, ".gitconfig")),
        () if args.has(&["--system"]) => Some(Word::new("/etc/gitconfig")),
        () => args.value(&["-f", "--file"]).cloned(),
    }
}

/// Whether the command throws away the changes to every tracked file.
fn discards_all(name: &str, args: &Args) -> bool {
    let is_forced = args.has(&["-f", "--force", "--discard-changes"]);
    match name {
        "reset" => args.has(&["--hard"]),
        "switch" => is_forced,
        "checkout" => {
            let names_files = args.operands.len() > args.before_dashes.unwrap_or(1)
                || looks_like_a_path(args.operand(0));
            is_forced && !names_files
        }
        "checkout-index" => is_forced && args.has(&["-a", "--all"]) && !args.has(&["--prefix"]),
        "read-tree" => args.has(&["-u"]) && args.has(&["--reset"]),
        _ => false,
    }
}

fn change_files(analysis: &mut Analysis, name: &str, args: &Args, stdin: &Word) {
    let after_dashes = args.before_dashes.map(|at| args.operands_from(at));
    match name {
        _ if discards_all(name, args) => touch(analysis, Write, &[Word::new(":/")], args),
        "checkout-index" if !args.has(&["--prefix"]) => {
            touch(analysis, Write, &args.operands, args)
        }
        "checkout" => match (after_dashes, args.operands.split_first()) {
            (Some(paths), _) => touch(analysis, Write, paths, args),
            (None, Some((first, rest))) if !args.has(&["-b", "-B", "--orphan"]) => {
                touch(analysis, Write, rest, args);
                let is_path = looks_like_a_path(&first.text);
                let files = Pathspec::new(first).files(analysis);
                if let Some(touch) = analysis.touch(Write, &files, true) {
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
        "clean" => {
            let before = analysis.effects.touches.len();
            touch(analysis, Remove, &args.paths_from(0), args);
            let spares = match (args.has(&["-x"]), args.has(&["-X"])) {
                (_, true) => Spares::AllButIgnored,
                (true, _) => Spares::Tracked,
                _ => Spares::TrackedAndIgnored,
            };
            analysis.effects.touches.iter_mut().skip(before).for_each(|it| it.spares = spares);
        }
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
        "archive" => {
            for files in pathspec::files(analysis, &args.paths_from(1)) {
                analysis.touch(Read, &Word { skips_ignored: true, ..files }, true);
            }
            args.values(&["-o", "--output"]).for_each(|file| analysis.write(file))
        }
        "format-patch" if !args.has(&["--stdout"]) => {
            analysis
                .write_within(args.value(&["-o", "--output-directory"]).unwrap_or(&Word::new(".")));
        }
        _ => {}
    }
}

fn touch(analysis: &mut Analysis, access: Access, pathspecs: &[Word], args: &Args) {
    for mut files in pathspec::files(analysis, pathspecs) {
        args.values(&["-e", "--exclude"]).for_each(|glob| files.leave_out(&glob.text));
        analysis.touch(access, &files, true);
    }
}

/// Whether an operand of `checkout` looks like a path and not like a branch or tag, such as `v1.2` or `release/2.x`.
pub fn looks_like_a_path(text: &str) -> bool {
    let extension = path::name(text).rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = extension.starts_with(|c: char| c.is_ascii_alphabetic()) && extension != "x";
    let is_branch = text.split_once('/').is_some_and(|(group, _)| BRANCH_GROUPS.contains(&group));
    (is_file && !is_branch)
        || text.starts_with(['.', ':'])
        || text.ends_with('/')
        || text.contains('*')
}
