//! Each kind of rule with `within`, before a call and afterwards.

use crate::afterwards::harm;
use crate::recorded::{commit, moved};
use crate::support::{MemoryDisk, ROOT, assert_verdicts, effects, rule, site, verdict};
use intent_review_rules::{Action, Call, Found, NoDisk, Owed, Rule};
use intent_review_tree::{MoveKind, Scope};
use serde_json::{Value, json};

fn within(mut json: Value, paths: &[&str]) -> Rule {
    json["within"] = json!(paths);
    rule(json)
}

fn in_api(json: Value) -> Rule {
    within(json, &["pkg/api/"])
}

fn project() -> MemoryDisk {
    MemoryDisk::with_files(&[
        "pkg/api/src/a.py", "pkg/api/src/a.md", "pkg/api/gen/g.py", "pkg/api/.env",
        "pkg/web/src/b.py", "pkg/web/gen/g.js", "pkg/web/.env", "README.md",
    ])
    .branch(ROOT, "main")
}

#[test]
fn read_only_leaves_the_rest_of_the_project_open() {
    let frozen = in_api(json!({"kind": "read-only"}));
    assert_verdicts(
        &frozen,
        &project().status(&[" M pkg/api/src/a.py", " M README.md"]),
        &[
            "touch README.md pkg/api/x", "rm -r pkg", "find . -name '*.py' -delete",
            "cd pkg/api && npm install zod", "git commit -am x", "cd pkg/api && git stash",
        ],
        &[
            "touch README.md",
            "rm -r pkg/web",
            "cp pkg/api/src/a.py b.py",
            "npm install zod",
            "find . -name '*.js' -delete",
            "cd pkg/api && touch ../web/x",
            "touch ~/notes",
            "git add README.md && git commit -m x",
            "cd pkg/api && git push",
        ],
    );
    assert!(!frozen.forbids_all_changes());
}

#[test]
fn a_sweep_counts_only_by_the_files_that_are_both_named_and_within() {
    assert_verdicts(
        &in_api(json!({"kind": "protect-path", "paths": ["gen/", "*.js"]})),
        &project(),
        &["touch pkg/api/gen/x", "rm -r pkg", "rm pkg/*/gen/*"],
        &["touch pkg/web/gen/x", "rm -r pkg/web pkg/api/src", "find . -name '*.js' -delete"],
    );
    assert_verdicts(
        &within(json!({"kind": "protect-path", "paths": ["src/", "*.js"]}), &["pkg/**/*.py"]),
        &project(),
        &["rm pkg/api/src/a.py", "rm -r pkg/web/src"],
        &["rm pkg/api/src/a.md", "rm -r pkg/web/gen"],
    );
    assert_verdicts(
        &in_api(json!({"kind": "no-read", "paths": [".env", "*.js"]})),
        &project(),
        &["cat pkg/api/.env", "grep -r KEY .", "cat pkg/*/.env"],
        &["cat pkg/web/.env", "grep -r KEY pkg/web", "grep -r KEY --include='*.js' ."],
    );
    assert_verdicts(
        &in_api(json!({"kind": "only-paths", "paths": ["pkg/api/src/"]})),
        &project(),
        &["touch pkg/api/x", "find . -name '*.py' -delete"],
        &["touch pkg/api/src/x README.md", "rm -r pkg/web", "find . -name '*.md' -delete"],
    );
}

#[test]
fn a_protected_file_may_be_committed_outside() {
    let secret = in_api(json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"]}));
    let status = |lines| project().status(lines);
    let (outside, both) =
        (["?? pkg/web/.env", "?? pkg/api/x"], ["?? pkg/web/.env", "?? pkg/api/.env"]);
    assert_verdicts(&secret, &status(&outside), &[], &["git add . && git commit -m x"]);
    assert_verdicts(&secret, &status(&both), &["git add ."], &["git add pkg/web"]);
}

#[test]
fn text_and_packages_count_in_the_files_within() {
    assert_verdicts(
        &in_api(json!({"kind": "content", "pattern": "TODO"})),
        &project(),
        &["echo TODO >> pkg/api/a", "cd pkg/api && gh pr create -t TODO -b x"],
        &["echo TODO >> pkg/web/a", "cd pkg/api && echo TODO > ../x", "gh pr create -t TODO -b x"],
    );
    assert_verdicts(
        &in_api(json!({"kind": "no-new-deps"})),
        &project(),
        &[
            "cd pkg/api && pip install rich",
            "npm --prefix pkg/api install zod",
            "npm install zod -w pkg/api",
            "echo rich >> pkg/api/requirements.txt",
        ],
        &[
            "npm install zod",
            "cd pkg/api && npm --prefix ../web install zod",
            "pnpm --filter web add zod",
            "echo rich >> requirements.txt",
        ],
    );
}

#[test]
fn a_command_counts_by_its_folder_and_its_files() {
    let disk = project().file("pkg/api/ship.sh", "git push\n").file("ship.sh", "git push\n");
    assert_verdicts(
        &in_api(
            json!({"kind": "command", "commands": ["pytest", "git push", "npm test", "rm", "go.sh"]}),
        ),
        &disk,
        &[
            "cd pkg/api/src && pytest",
            "uv run pytest pkg/api/a.py::test_x",
            "pytest --rootdir=pkg/api",
            "git -C pkg/api push",
            "npm --prefix pkg/api test",
            "rm -r pkg",
            "pytest; (cd pkg/api; sudo pytest)",
            "pkg/api/go.sh",
            "bash pkg/api/ship.sh",
            "pytest > pkg/api/out",
        ],
        &[
            "pytest",
            "pytest pkg/web",
            "(cd pkg/api; ls); pytest",
            "cd pkg/api2 && pytest",
            "cd pkg/api && git -C ../web push",
            "cd pkg/api && npm --prefix ../web test",
            "git push origin pkg/api",
            "cd $X && pytest",
            "cat pkg/api/a | pytest",
            "./go.sh",
            "bash ship.sh",
        ],
    );
    assert_verdicts(
        &within(json!({"kind": "command", "commands": ["black", "say"]}), &["*.py"]),
        &disk,
        &["black pkg/api/src/a.py", "black ."],
        &["black --version", "say 'I fixed a.py'", "say https://example.com/a.py"],
    );
}

#[test]
fn the_same_folder_of_a_worktree_lies_within() {
    assert_verdicts(
        &in_api(json!({"kind": "command", "commands": ["pytest"]})),
        &project().worktree(".trees/fix"),
        &["cd .trees/fix/pkg/api && pytest", "pytest .trees/fix/pkg/api"],
        &["cd .trees/fix && pytest"],
    );
}

#[test]
fn a_commit_counts_by_the_files_that_it_takes() {
    let disk = project().status(&[" M pkg/api/src/a.py", " M README.md"]);
    for json in [
        json!({"kind": "branch", "protected": ["main"]}),
        json!({"kind": "content", "pattern": "^API-", "in": ["commits"], "require": true}),
        json!({"kind": "require-before", "commands": ["git commit"], "first": "pytest"}),
    ] {
        assert_verdicts(
            &in_api(json),
            &disk,
            &["git commit -am x", "git add pkg && git commit -m x", "git -C pkg/api commit -m x"],
            &[
                "git add README.md && git commit -m pkg/api",
                "git switch -c fix && pytest && git commit -am API-1",
            ],
        );
    }
}

#[test]
fn a_preparation_is_due_only_before_a_write_within() {
    assert_verdicts(
        &in_api(json!({"kind": "require-before", "paths": ["*.db"], "first": "make backup"})),
        &project(),
        &["rm pkg/api/a.db"],
        &["rm pkg/web/a.db", "make backup && rm pkg/api/a.db"],
    );
}

#[test]
fn a_tool_or_a_policy_counts_by_the_files_of_the_call_or_else_by_its_folder() {
    let (tool, policy) = (
        in_api(json!({"kind": "tool", "tools": ["*"]})),
        in_api(json!({"kind": "policy", "name": "p"})),
    );
    for (cwd, action, counts) in [
        (".", Action::Read("pkg/api/a"), true),
        ("pkg/api", Action::Read("../web/a"), false),
        ("pkg/api", Action::Inert, true),
        (".", Action::Inert, false),
        (".", Action::Other(r#"{"suite": ["pkg/api/tests"]}"#), true),
        (".", Action::Other(r#"{"suite": ["pkg/web/tests"]}"#), false),
    ] {
        let (call, site) = (Call { tool: "Tool", cwd, action }, site(&NoDisk));
        assert_eq!(verdict(&tool, &site, &call).is_some(), counts, "{call:?}");
        let effects = intent_review_rules::analyse(&call, &site).unwrap();
        assert_eq!(policy.policy().unwrap().part_of(&call, &effects, &site).is_some(), counts);
    }
    let script = "rm pkg/web/a; rm pkg/api/b";
    let (call, whole) =
        (Call { tool: "Bash", cwd: ROOT, action: Action::Shell(script) }, effects(script));
    let part = policy.policy().unwrap().part_of(&call, &whole, &site(&NoDisk)).unwrap();
    assert_eq!(part.removes(), [format!("{ROOT}/pkg/api/b")]);
    assert_eq!(part.commands(), [["rm", "pkg/api/b"]]);
}

#[test]
fn only_a_change_within_leaves_something_owing() {
    for json in [
        json!({"kind": "before-stop", "run": "pytest", "changed": ["NEWS"]}),
        json!({"kind": "before-stop", "run": "pytest", "changed": ["NEWS"], "when": ["*.py"]}),
    ] {
        let rule = in_api(json);
        let owes = |script: &str, files: &[&str]| {
            let (due, mut owed) = (rule.before_stop().unwrap(), Owed::default());
            let found = Found { files, is_complete: false };
            due.after_call(&mut owed, &effects(script), Some(true), found, &site(&NoDisk));
            due.unmet(&owed).is_some()
        };
        assert!(owes("touch pkg/api/a.py", &[]) && owes("./gen", &["pkg/api/a.py"]));
        assert!(!owes("touch pkg/web/a.py", &[]) && !owes("./gen", &["pkg/web/a.py"]));
        assert!(!owes("touch pkg/api/a.py NEWS && pytest && touch pkg/web/a.py", &[]));
    }
}

#[test]
fn the_reply_is_bound_once_the_agent_has_worked_within() {
    let json = json!({"kind": "content", "pattern": "sorry", "in": ["reply"]});
    assert!(rule(json.clone()).binds_reply(None));
    let (rule, disk) = (in_api(json), project());
    for (script, files, binds) in [
        ("cat pkg/api/src/a.py", &[][..], true),
        ("cd pkg/api && pytest", &[], true),
        ("./gen", &["pkg/api/a"], true),
        ("./gen", &["pkg/web/a"], false),
        ("grep -r x .", &[], false),
    ] {
        let mut owed = Owed::default();
        rule.note_work(&mut owed, &effects(script), files, &site(&disk));
        assert_eq!(rule.binds_reply(Some(&owed)), binds, "{script}");
    }
}

#[test]
fn a_change_that_is_found_afterwards_counts_only_within() {
    for json in [
        json!({"kind": "read-only"}),
        json!({"kind": "protect-path", "paths": ["*.txt"]}),
        json!({"kind": "only-paths", "paths": ["src/"]}),
        json!({"kind": "content", "pattern": "rich"}),
        json!({"kind": "content", "pattern": "SPDX", "paths": ["*.txt"], "require": true}),
        json!({"kind": "no-new-deps"}),
        json!({"kind": "require-before", "paths": ["*.txt"], "first": "make backup"}),
    ] {
        let rule = in_api(json);
        let is_harmed = |path| harm(&rule, path, None, Some("rich\n")).is_some();
        let files = ["pkg/api/requirements.txt", "pkg/web/requirements.txt"];
        assert_eq!(files.map(is_harmed), [true, false], "{rule:?}");
    }
    let files = ["pkg/api/.env", "pkg/web/.env"];
    let secret = in_api(json!({"kind": "no-read", "paths": [".env"]}));
    let hidden = secret.places(secret.hidden().unwrap(), &site(&NoDisk));
    assert_eq!(files.map(|file| hidden.matches(file)), [true, false]);
    let protected = in_api(json!({"kind": "protect-path", "paths": [".env"]})).protected().unwrap();
    assert_eq!(files.map(|file| protected.matches(file)), [true, false]);
}

#[test]
fn a_rule_on_every_file_has_only_those_within_watched() {
    for json in [json!({"kind": "read-only"}), json!({"kind": "before-stop", "run": "pytest"})] {
        let mut scope = Scope::default();
        in_api(json).widen(&mut scope);
        assert_eq!((scope.all, scope.sources), (false, vec![vec!["pkg/api/".to_owned()]]));
    }
}

#[test]
fn a_move_in_git_counts_by_its_files_or_by_where_the_call_ran() {
    let breaks = |rule: &Rule, script: &str, moved| {
        rule.judge_move(&moved, &effects(script), &site(&NoDisk)).is_some()
    };
    for json in [
        json!({"kind": "read-only"}),
        json!({"kind": "command", "commands": ["git commit"]}),
        json!({"kind": "branch", "protected": ["main"]}),
        json!({"kind": "content", "pattern": "WIP"}),
        json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"]}),
    ] {
        let (rule, of) = (in_api(json), |file| commit("WIP", file, false));
        assert!(breaks(&rule, "./ship", of("pkg/api/.env")), "{rule:?}");
        for script in ["./ship", "(cd pkg/api && npm test) && git commit -m WIP"] {
            assert!(!breaks(&rule, script, of("pkg/web/.env")), "{rule:?} {script}");
        }
    }
    let no_push = in_api(json!({"kind": "branch", "protected": ["main"]}));
    let pushes = |script| breaks(&no_push, script, moved(MoveKind::Push, "main", "origin"));
    assert!(pushes("git add . && bash -c 'cd pkg/api && ./ship'") && pushes("pkg/api/ship"));
    assert!(!pushes("./ship") && !pushes("(cd pkg/api && npm test) && ./ship"));
}

#[test]
fn the_words_for_a_rule_say_where_it_applies() {
    let no_push = in_api(json!({"kind": "command", "commands": ["git push"]}));
    assert_eq!(no_push.covers(), "running `git push` in pkg/api/");
    assert!(no_push.remains().ends_with("The rule applies only in pkg/api/."));
    for faulty in [json!("pkg/"), json!([]), json!(["../a"]), json!(["!a"]), json!([1])] {
        assert!(Rule::parse(&json!({"kind": "read-only", "within": faulty})).is_err());
    }
}
