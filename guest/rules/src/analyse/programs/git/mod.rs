//! Follows git's subcommands.

mod aliases;
mod changes;
mod pathspec;
mod queries;

pub use pathspec::Pathspec;

use super::Role::Prints;
use super::{Args, Invocation, Program, program, spellings};
use crate::analyse::Analysis;
use crate::effects::{Machine, Run, Word, joined};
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

pub(super) const PROGRAMS: &[Program] = &[program(&["git"], Prints(git)).valued(GLOBAL)];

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
            return queries::follow(analysis, name, &args);
        }
        if !only_reports(name, &args) {
            analysis.effects.opaque = true;
            changes::to_repository(analysis, name, &args, call.stdin);
            changes::to_files(analysis, name, &args, call.stdin);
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
