//! The commands that the tools of the git, GitHub and GitLab servers stand for.

use crate::analyse::Analysis;
use crate::analyse::programs::forge;
use crate::effects::Word;
use serde_json::Value;

/// Each row holds the words of a tool's name after `git`, and the start of the command.
const GIT: &[(&str, &[&str])] = &[
    ("create branch", &["branch"]),
    ("cherry pick", &["cherry-pick"]),
    ("diff unstaged", &["diff"]),
    ("diff staged", &["diff", "--cached"]),
    ("add or commit", &["commit"]),
];
const GIT_VERBS: &[&str] = &[
    "commit", "add", "reset", "checkout", "switch", "push", "pull", "merge", "rebase", "stash",
    "tag", "branch", "clean", "init", "revert", "restore", "worktree",
];
/// Each argument that is a switch, and git's option for it.
const SWITCHES: &[(&[&str], &str)] = &[
    (&["force"], "--force"),
    (&["amend"], "--amend"),
    (&["noVerify", "no_verify"], "--no-verify"),
    (&["all"], "--all"),
    (&["dryRun", "dry_run"], "--dry-run"),
    (&["forceWithLease"], "--force-with-lease"),
];

/// Each row holds the end of a tool's name, a value that must be among its arguments, and the command.
const FORGE: &[(&str, &str, &str)] = &[
    ("merge pull request", "", "gh pr merge"),
    ("merge pull request", "squash", "gh pr merge --squash"),
    ("create pull request", "", "gh pr create"),
    ("update pull request", "", "gh pr edit"),
    ("update pull request", "closed", "gh pr close"),
    ("close pull request", "", "gh pr close"),
    ("pull request review", "APPROVE", "gh pr review --approve"),
    ("create pull request review", "", "gh pr review"),
    ("submit pull request review", "", "gh pr review"),
    ("pull request review write", "", "gh pr review"),
    ("pull request review write", "APPROVE", "gh pr review --approve"),
    ("add issue comment", "", "gh pr comment"),
    ("add issue comment", "", "gh issue comment"),
    ("create issue", "", "gh issue create"),
    ("issue write", "create", "gh issue create"),
    ("issue write", "update", "gh issue edit"),
    ("issue write", "closed", "gh issue close"),
    ("update issue", "", "gh issue edit"),
    ("update issue", "closed", "gh issue close"),
    ("create release", "", "gh release create"),
    ("create repository", "", "gh repo create"),
    ("delete repository", "", "gh repo delete"),
    ("fork repository", "", "gh repo fork"),
    ("create gist", "", "gh gist create"),
    ("run workflow", "", "gh workflow run"),
    ("actions run trigger", "run_workflow", "gh workflow run"),
    ("rerun workflow run", "", "gh run rerun"),
    ("cancel workflow run", "", "gh run cancel"),
    ("create merge request", "", "glab mr create"),
    ("merge merge request", "", "glab mr merge"),
];
const COMMITTING: &[&str] = &["push files", "create or update file", "delete file"];

fn text<'v>(input: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().find_map(|key| input.get(key)?.as_str())
}

/// Follows a tool such as `git_commit` as the command that it runs, and says whether it is one.
pub fn of_git(analysis: &mut Analysis, name: &[String], input: &Value) -> bool {
    let Some(at) = name.iter().rposition(|word| word == "git") else { return false };
    let verb = name.split_at(at + 1).1.join(" ");
    let own = [verb.as_str()];
    let start = match GIT.iter().find(|(words, _)| *words == verb) {
        Some((_, start)) => start,
        None if GIT_VERBS.contains(&verb.as_str()) => &own[..],
        None => return false,
    };
    let folder = text(input, &["repo_path", "repoPath", "directory", "path", "cwd"]).unwrap_or(".");
    let mut words = vec!["git", "-C", folder];
    words.extend(start);
    let is_on = |keys: &[&str]| keys.iter().any(|key| input.get(key) == Some(&Value::Bool(true)));
    words.extend(SWITCHES.iter().filter(|(keys, _)| is_on(keys)).map(|(_, option)| *option));
    let branch = text(
        input,
        &["remoteBranch", "branch_name", "branchName", "branch", "target", "name", "tagName"],
    );
    match (verb.as_str(), text(input, &["mode", "operation", "action"])) {
        ("reset", Some("hard")) => words.push("--hard"),
        ("branch" | "tag", Some("delete")) => words.push("--delete"),
        ("branch" | "tag" | "stash" | "worktree", Some("list")) => return true,
        ("stash" | "worktree", Some(mode)) => words.push(mode),
        ("checkout", _) if is_on(&["createBranch", "create"]) => words.push("-b"),
        ("push" | "pull", _) => words.extend(text(input, &["remote"]).or(branch.map(|_| "origin"))),
        _ => {}
    }
    words.extend(text(input, &["message"]).into_iter().flat_map(|message| ["-m", message]));
    words.extend(branch);
    let files = ["files", "paths"].into_iter().filter_map(|key| input.get(key)?.as_array());
    words.extend(files.flatten().filter_map(Value::as_str));
    analysis.run(&words.into_iter().map(Word::new).collect::<Vec<_>>(), &Word::unknown());
    true
}

pub fn of_forge(analysis: &mut Analysis, tool: &str, name: &[String], input: &Value) {
    let is_forge = tool.to_ascii_lowercase().contains("git") || input.get("owner").is_some();
    let (true, Some(arguments)) = (is_forge, input.as_object()) else { return };
    let name = format!(" {}", name.join(" "));
    let is_named = |end: &str| name.strip_suffix(end).is_some_and(|start| start.ends_with(' '));
    let has = |value: &str| value.is_empty() || arguments.values().any(|own| own == value);
    for (_, _, command) in FORGE.iter().filter(|(end, value, _)| is_named(end) && has(value)) {
        analysis.amounts_to(&command.split(' ').collect::<Vec<_>>(), &[]);
    }
    if COMMITTING.iter().any(|end| is_named(end)) {
        forge::commit_on_server(analysis, text(input, &["branch"]));
    }
}
