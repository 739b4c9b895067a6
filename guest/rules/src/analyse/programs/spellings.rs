//! The different ways to write one option: short, long, or cut short.

use super::Words;
use crate::effects::Word;
use std::borrow::Cow;

/// The options of some programs. Each list holds the spellings of one option, with the usual one first.
struct Options {
    programs: Words,
    /// If there are none, these are options of every subcommand.
    subcommands: Words,
    same: &'static [Words],
}

const fn of(programs: Words, subcommands: Words, same: &'static [Words]) -> Options {
    Options { programs, subcommands, same }
}

/// These accept the start of a long option. So their rows also list the options that have one spelling, and a row with
/// `--force-with-lease` must have `--force`.
const ABBREVIATING: Words = &["git", "rm", "cp", "mv", "ln", "chmod", "chown", "sed", "grep"];

const GIT: Words = &["git"];
const NODE: Words = &["npm", "pnpm", "yarn", "bun"];
const DOCKER: Words = &["docker", "podman"];
const FORCE: Words = &["--force", "-f"];
const ALL: Words = &["--all", "-a"];
const DELETE: Words = &["--delete", "-d"];
const DRY_RUN: Words = &["--dry-run", "-n"];
const INTERACTIVE: Words = &["--interactive", "-i"];
const MESSAGE: Words = &["--message", "-m"];
const PATCH: Words = &["--patch", "-p"];
const RECURSIVE: Words = &["--recursive", "-r", "-R"];
const VERBOSE: Words = &["--verbose", "-v"];
const YES: Words = &["--yes", "-y", "--assume-yes", "--assumeyes"];

#[rustfmt::skip]
const OPTIONS: &[Options] = &[
    of(GIT, &["add", "stage"], &[
        FORCE, DRY_RUN, INTERACTIVE, PATCH, &["--all", "-A"], &["--update", "-u"], &["--intent-to-add", "-N"],
    ]),
    of(GIT, &["branch"], &[
        FORCE, DELETE, ALL, &["--move", "-m"], &["--copy", "-c"], &["--remotes", "-r"], &["--list", "-l"],
        &["--set-upstream-to", "-u"],
    ]),
    of(GIT, &["switch"], &[&["--force", "--discard-changes"]]),
    of(GIT, &["checkout", "switch"], &[
        FORCE, PATCH, &["--detach", "-d"], &["--track", "-t"], &["--merge", "-m"], &["--orphan"], &["--ours"],
        &["--theirs"],
    ]),
    of(GIT, &["switch"], &[&["--create", "-c"], &["--force-create", "-C"]]),
    of(GIT, &["clean"], &[FORCE, DRY_RUN, INTERACTIVE, &["--exclude", "-e"]]),
    of(GIT, &["commit"], &[
        ALL, MESSAGE, PATCH, &["--no-verify", "-n"], &["--signoff", "-s"], &["--gpg-sign", "-S"], &["--file", "-F"],
        &["--amend"], &["--allow-empty"], &["--allow-empty-message"], &["--no-edit"], &["--no-gpg-sign"], &["--fixup"],
        &["--author"], &["--dry-run"],
    ]),
    of(GIT, &["push"], &[
        FORCE, DELETE, DRY_RUN, &["--set-upstream", "-u"], &["--all", "--branches"], &["--force-with-lease"],
        &["--force-if-includes"], &["--mirror"], &["--tags"], &["--follow-tags"], &["--no-verify"], &["--prune"],
    ]),
    of(GIT, &["pull", "fetch"], &[FORCE, &["--rebase", "-r"], &["--prune", "-p"], &["--tags", "-t"], &["--no-rebase"]]),
    of(GIT, &["merge", "rebase", "pull"], &[
        &["--strategy", "-s"], &["--strategy-option", "-X"], &["--no-verify"], &["--squash"], &["--no-ff"], &["--ff"],
        &["--ff-only"], &["--abort"], &["--continue"], &["--skip"], &["--allow-unrelated-histories"],
    ]),
    of(GIT, &["rebase"], &[INTERACTIVE, &["--exec", "-x"], &["--onto"], &["--root"], &["--autosquash"], &["--autostash"]]),
    of(GIT, &["cherry-pick", "revert"], &[&["--no-commit", "-n"], &["--mainline", "-m"], &["--abort"]]),
    of(GIT, &["reset"], &[PATCH, &["--hard"], &["--soft"], &["--mixed"], &["--merge"], &["--keep"]]),
    of(GIT, &["restore"], &[PATCH, &["--source", "-s"], &["--staged", "-S"], &["--worktree", "-W"]]),
    of(GIT, &["rm", "mv", "worktree", "submodule"], &[FORCE, DRY_RUN, &["--cached"]]),
    of(GIT, &["stash"], &[ALL, MESSAGE, PATCH, &["--include-untracked", "-u"], &["--keep-index", "-k"]]),
    of(GIT, &["tag"], &[FORCE, DELETE, MESSAGE, &["--annotate", "-a"], &["--sign", "-s"], &["--list", "-l"]]),
    of(GIT, &["config"], &[&["--file", "-f"], &["--global"], &["--system"], &["--unset"], &["--unset-all"]]),
    of(GIT, &["gc"], &[&["--prune"], &["--aggressive"]]),
    of(&["rm", "cp", "chmod", "chown", "chgrp"], &[], &[RECURSIVE]),
    of(&["rm", "cp", "mv", "ln"], &[], &[FORCE]),
    of(&["ln"], &[], &[&["--symbolic", "-s"]]),
    of(&["sed"], &[], &[&["--in-place", "-i", "-I"]]),
    of(&["grep", "rsync"], &[], &[RECURSIVE]),
    of(&["rsync"], &[], &[&["--delete", "--del", "--delete-after", "--delete-before", "--delete-during"]]),
    of(&["kill", "pkill", "killall"], &[], &[&["-9", "-KILL", "-SIGKILL"]]),
    of(&["curl"], &[], &[
        &["--request", "-X"], &["--insecure", "-k"], &["--data", "-d", "--data-raw", "--data-binary"], &["--form", "-F"],
        &["--upload-file", "-T"], &["--output", "-o"], &["--location", "-L"], &["--user", "-u"],
    ]),
    of(&["node"], &[], &[&["--eval", "-e"], &["--print", "-p"]]),
    of(NODE, &[], &[
        FORCE, YES, &["--global", "-g"], &["--save-dev", "-D", "--dev"], &["--save-exact", "-E", "--exact"],
        &["--recursive", "-r"], &["--filter", "-F"], &["--latest", "-L"],
    ]),
    of(&["npm"], &[], &[&["--workspace", "-w"]]),
    of(&["npx", "apt", "dnf", "yum", "conda", "mamba", "pulumi", "vercel", "fly", "gh"], &[], &[YES]),
    of(&["pip", "uv"], &[], &[&["--upgrade", "-U"], &["--editable", "-e"], &["--requirement", "-r"], &["--index-url", "-i"]]),
    of(&["cargo"], &[], &[
        FORCE, &["--release", "-r"], &["--package", "-p"], &["--features", "-F"], &["--workspace", "--all"], &["--jobs", "-j"],
    ]),
    of(&["brew", "gem", "pipx"], &[], &[FORCE]),
    of(&["make"], &[], &[&["--always-make", "-B"], &["--jobs", "-j"], &["--keep-going", "-k"], &["--directory", "-C"]]),
    of(&["mvn"], &[], &[&["--update-snapshots", "-U"], &["--activate-profiles", "-P"], &["--offline", "-o"]]),
    of(&["gradle"], &[], &[&["--exclude-task", "-x"]]),
    of(&["pytest"], &[], &[VERBOSE, &["--exitfirst", "-x"], &["--last-failed", "--lf"], &["--numprocesses", "-n"]]),
    of(&["jest", "vitest", "playwright"], &[], &[&["--updateSnapshot", "-u", "--update", "--update-snapshot", "--update-snapshots"]]),
    of(&["prettier", "shfmt"], &[], &[&["--write", "-w"]]),
    of(&["rubocop"], &[], &[&["--autocorrect", "-a", "--auto-correct"], &["--autocorrect-all", "-A", "--auto-correct-all"]]),
    of(DOCKER, &["rm", "rmi", "prune", "remove"], &[FORCE, ALL]),
    of(DOCKER, &["down", "rm"], &[&["--volumes", "-v"]]),
    of(DOCKER, &["run", "up", "exec", "create"], &[
        INTERACTIVE, &["--detach", "-d"], &["--volume", "-v"], &["--publish", "-p"], &["--user", "-u"], &["--network", "--net"],
    ]),
    of(DOCKER, &["build"], &[&["--tag", "-t"]]),
    of(&["kubectl", "oc", "helm"], &[], &[&["--namespace", "-n"], &["--all-namespaces", "-A"], &["--selector", "-l"]]),
    of(&["kubectl", "oc"], &["apply", "create", "delete", "replace"], &[&["--filename", "-f"], &["--kustomize", "-k"]]),
    of(&["helm"], &["upgrade"], &[&["--install", "-i"]]),
    of(&["gh"], &[], &[&["--repo", "-R"]]),
    of(&["gh"], &["merge"], &[&["--squash", "-s"], &["--rebase", "-r"], &["--merge", "-m"], &["--delete-branch", "-d"]]),
    of(&["gh"], &["create"], &[&["--draft", "-d"], &["--base", "-B"], &["--fill", "-f"]]),
    of(&["gh"], &["review"], &[&["--approve", "-a"], &["--request-changes", "-r"], &["--comment", "-c"]]),
    of(&["gh", "glab"], &["api"], &[&["--method", "-X"]]),
    of(&["vercel"], &[], &[&["--prod", "--production"]]),
    of(&["netlify"], &[], &[&["--prod", "-p"]]),
    of(&["heroku", "fly"], &[], &[&["--app", "-a"]]),
    of(&["serverless"], &[], &[&["--stage", "-s"]]),
];

/// Each row holds a subcommand of git, one of its options, and the two options that this is short for.
const PAIRS: &[(&str, &str, [&str; 2])] = &[
    ("branch", "-D", ["--delete", "--force"]),
    ("branch", "-M", ["--move", "--force"]),
    ("branch", "-C", ["--copy", "--force"]),
];

/// The options of a program. `subcommands` are its first operands.
fn options<'a>(program: &'a str, subcommands: &'a [&str]) -> impl Iterator<Item = Words> + 'a {
    let applies = move |row: &&Options| {
        row.programs.contains(&program)
            && (row.subcommands.is_empty()
                || subcommands.iter().any(|own| row.subcommands.contains(own)))
    };
    OPTIONS.iter().filter(applies).flat_map(|row| row.same.iter().copied())
}

/// The usual spelling of an option. A few stand for two others.
pub fn usual<'o>(program: &str, subcommands: &[&str], option: &'o str) -> Vec<&'o str> {
    let is_pair = |(subcommand, short, _): &&(&str, &str, _)| {
        program == "git" && subcommands.first() == Some(subcommand) && *short == option
    };
    if let Some((_, _, pair)) = PAIRS.iter().find(is_pair) {
        return pair.to_vec();
    }
    let same = options(program, subcommands).find(|same| same.contains(&option));
    vec![same.and_then(<[_]>::first).map_or(option, |usual| usual)]
}

/// The words with `--har` written out as `--hard`, if the program reads it so.
pub fn written_out<'w>(program: &str, subcommand: &str, words: &'w [Word]) -> Cow<'w, [Word]> {
    let mut whole = Cow::Borrowed(words);
    if !ABBREVIATING.contains(&program) {
        return whole;
    }
    let subcommands = [subcommand];
    for (at, word) in words.iter().enumerate().take_while(|(_, word)| word.text != "--") {
        let (start, value) = word.text.split_at(word.text.find('=').unwrap_or(word.text.len()));
        if !start.starts_with("--") || start.len() < 3 {
            continue;
        }
        let names = options(program, &subcommands).flatten();
        let mut longer = names.filter(|name| name.starts_with(start));
        if let Some(only) = longer.next().filter(|first| longer.all(|other| other == *first))
            && *only != start
            && let Some(place) = whole.to_mut().get_mut(at)
        {
            *place = word.with_text(format!("{only}{value}"));
        }
    }
    whole
}
