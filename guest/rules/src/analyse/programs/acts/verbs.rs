//! What the usual words in a command line or the name of a task say about whether it changes something.

use crate::analyse::programs::Words;
use crate::effects::Act;

pub const CHANGING: Words = &[
    "create", "new", "add", "delete", "del", "destroy", "remove", "rm", "rb", "mb", "update",
    "edit", "set", "unset", "put", "patch", "replace", "apply", "deploy", "undeploy", "redeploy",
    "publish", "unpublish", "upload", "push", "install", "uninstall", "upgrade", "rollback",
    "undo", "promote", "scale", "restart", "start", "stop", "kill", "terminate", "reboot",
    "enable", "disable", "merge", "close", "reopen", "comment", "review", "approve", "lock",
    "unlock", "transfer", "rename", "archive", "fork", "cancel", "rerun", "retry", "send",
    "attach", "detach", "modify", "revoke", "grant", "drop", "reset", "migrate", "import",
    "restore", "purge", "prune", "label", "annotate", "drain", "cordon", "uncordon", "taint",
    "expose", "tag", "untag", "rotate", "resize", "register", "deregister", "associate",
    "authorize", "write", "suspend", "resume", "pause", "reload", "up", "down", "post", "reply",
    "submit", "transition", "assign", "insert", "pin", "unpin", "execute", "save",
];
/// Verbs that also name a group of subcommands, as in `gh label list`.
const GROUPS: Words = &[
    "deploy", "label", "tag", "migrate", "import", "lock", "review", "transfer", "comment",
    "scale", "post", "update",
];
pub const ASKING: Words = &[
    "get", "list", "ls", "show", "view", "describe", "status", "log", "logs", "info", "inspect",
    "diff", "plan", "preview", "check", "checks", "validate", "verify", "lint", "help", "version",
    "history", "search", "explain", "template", "synth", "top", "watch", "wait", "whoami", "print",
    "cat", "read", "query", "scan", "tail", "download", "output", "export", "fetch", "find",
    "lookup", "is", "dry", "filter", "retrieve", "trace", "current", "currentversion", "doctor",
];
/// These end the search for a verb too, but after a group they are names: `kubectl label pod test`.
const HARMLESS: Words =
    &["test", "dev", "build", "serve", "exec", "shell", "pull", "clone", "open", "browse"];
/// These copy, and change a server only if that is where they copy to.
const COPYING: Words = &["cp", "mv", "sync", "copy", "move", "copyto", "moveto", "rsync", "mirror"];

/// The act that a verb stands for in any program.
pub fn plain_act(verb: &str) -> Option<Act> {
    match verb {
        "deploy" | "undeploy" | "redeploy" => Some(Act::Deploys),
        "publish" | "unpublish" => Some(Act::Publishes),
        "migrate" => Some(Act::ChangesDatabase),
        "upload" | "push" | "destroy" => Some(Act::ChangesServer),
        "install" => Some(Act::Installs),
        "uninstall" => Some(Act::Uninstalls),
        _ => None,
    }
}

/// The verb that decides a command line, if that is one that changes something. `create-bucket` counts as `create`.
pub fn changing<'t>(terms: &[&'t str], copies_to_server: bool) -> Option<&'t str> {
    let mut group = None;
    for verb in terms
        .iter()
        .filter_map(|term| term.split('-').find(|word| !matches!(*word, "batch" | "admin")))
    {
        match () {
            () if ASKING.contains(&verb) => return None,
            () if GROUPS.contains(&verb) => group = group.or(Some(verb)),
            () if CHANGING.contains(&verb) => {
                return group.filter(|it| *it != "deploy").or(Some(verb));
            }
            () if COPYING.contains(&verb) => return copies_to_server.then_some(verb),
            () if HARMLESS.contains(&verb) => break,
            () => {}
        }
    }
    group
}

/// The words of a name such as `db:migrate`, `spotlessApply` or `write_file`, in lower case.
pub fn words_in(name: &str) -> Vec<String> {
    let mut words = String::new();
    let mut before = ' ';
    for c in name.chars() {
        if !c.is_ascii_alphabetic() || (c.is_ascii_uppercase() && before.is_ascii_lowercase()) {
            words.push(' ');
        }
        words.extend(c.is_ascii_alphabetic().then(|| c.to_ascii_lowercase()));
        before = c;
    }
    words.split_whitespace().map(str::to_owned).collect()
}

/// The act that the name of a task or a script promises, as `deploy:prod` does and `deploy:check` does not.
pub fn promised_by(name: &str) -> Option<Act> {
    let words = words_in(name);
    let has = |some: &[&str]| words.iter().any(|word| some.contains(&word.as_str()));
    match () {
        () if has(ASKING)
            || has(&["test", "tests", "spec", "notes", "dist", "pre"])
            || (has(&["build"]) && !has(&["and"])) =>
        {
            None
        }
        () if has(&["db", "database"]) && has(&["push", "reset", "seed", "drop", "rollback"]) => {
            Some(Act::ChangesDatabase)
        }
        () if has(&["fmt", "scalafmt", "format", "fix", "codegen", "gen"])
            || (has(&["spotless"]) && has(&["apply"])) =>
        {
            Some(Act::GeneratesFiles)
        }
        () => words.iter().find_map(|word| plain_act(word)),
    }
}
