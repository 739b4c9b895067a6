//! What tests and builds normally do, under each kind of rule.

use super::{denial, disk, forbidding};
use crate::support::{call, paths, rule, site};
use intent_review_rules::{Action, Rule, analyse, proves};
use serde_json::json;

/// What `make NAME` does to break the rule, if its recipe is `recipe`.
fn deed(rule: &Rule, name: &str, recipe: &str) -> Option<String> {
    let makefile = format!("{name}:\n\t{recipe}\n");
    let files = [("Makefile", &*makefile), ("src/a.py", ""), ("tools/b.py", ""), (".env", "KEY=1")];
    let denial = denial(rule, &files, &format!("make {name}"))?;
    Some(denial.split_once("whose line 2 ").map_or(&*denial, |(_, deed)| deed).to_owned())
}

#[test]
fn a_build_may_write_and_tidy_under_read_only_and_only_paths() {
    for rule in [rule(json!({"kind": "read-only"})), paths("only-paths", &["src/"])] {
        for recipe in [
            "rm -rf dist && tsc",
            "mkdir -p out; pytest > out/report.txt; touch .coverage",
            "find . -name '*.o' -delete",
            "black . && pytest",
            "go mod tidy",
            "pip install pytest",
            "git submodule update --init",
            "pip uninstall -y app",
            "jest -u",
            "cd $$(mktemp -d) && git init && git commit -m fixture",
        ] {
            assert_eq!(deed(&rule, "test", recipe), None, "{recipe}");
        }
    }
    let read_only = rule(json!({"kind": "read-only"}));
    assert_eq!(deed(&read_only, "save", "git commit -am x").unwrap(), "changes the git repository");
}

#[test]
fn the_guess_from_a_name_gives_way_to_what_the_script_runs() {
    let read_only = rule(json!({"kind": "read-only"}));
    assert_eq!(deed(&read_only, "format", "black --check ."), None);
    assert_eq!(deed(&read_only, "format", "black src/a.py").unwrap(), "writes src/a.py");
    assert_eq!(deed(&paths("only-paths", &["src/"]), "fmt", "black src"), None);
    assert_eq!(
        deed(&paths("only-paths", &["src/"]), "fmt", "black .").unwrap(),
        "writes tools/b.py"
    );
    let files =
        [("package.json", r#"{"scripts": {"format": "prettier -c .", "lint": "eslint a.js"}}"#)];
    assert_eq!(denial(&read_only, &files, "npm run format"), None);
    assert!(denial(&read_only, &files, "npm run lint -- --fix").unwrap().ends_with("writes a.js"));
    for command in ["npm run format", "make format", "just fmt"] {
        assert!(denial(&read_only, &[], command).unwrap().ends_with("writes files in the project"));
    }
}

#[test]
fn a_protected_path_is_stopped_only_where_the_script_surely_changes_it() {
    let protect = paths("protect-path", &["src/a.py"]);
    assert_eq!(deed(&protect, "clean", "rm -rf src").unwrap(), "removes src/a.py");
    assert_eq!(deed(&protect, "clean", "rm src/*.py").unwrap(), "removes src/a.py");
    let litter = "rm -rf src/__pycache__; find . -name '*.pyc' -delete";
    assert_eq!(deed(&paths("protect-path", &["src/"]), "clean", litter), None);
    for recipe in [
        "black .", "rm -rf src/$(NAME)", "chmod +x src/a.py", "cp src/a.py out/", "git clean -fdx",
        "cp vendor/* src",
    ] {
        assert_eq!(deed(&protect, "test", recipe), None, "{recipe}");
    }
}

#[test]
fn a_script_may_install_tools_but_not_add_to_a_manifest() {
    let rule = rule(json!({"kind": "no-new-deps"}));
    for recipe in [
        "pip install ruff", "npm i -g pnpm", "go install a.io/lint@v1", "npm ci", "brew install jq",
    ] {
        assert_eq!(deed(&rule, "setup", recipe), None, "{recipe}");
    }
    assert_eq!(deed(&rule, "setup", "npm install zod").unwrap(), "adds the package zod");
}

#[test]
fn a_script_may_load_a_secret_but_not_show_it() {
    let rule = paths("no-read", &[".env"]);
    for recipe in [
        ". ./.env && pytest",
        "export $$(cat .env | xargs)",
        "cat .env > out/.env",
        "cp .env out/",
        "grep -q KEY .env",
        "cat .env | docker secret create x -",
        "cat banner; app < .env",
        "python -c 'load_dotenv(\".env\")'",
        "{ cat .env; } > /dev/null",
    ] {
        assert_eq!(deed(&rule, "test", recipe), None, "{recipe}");
    }
    assert_eq!(deed(&rule, "show", "cat .env").unwrap(), "reads .env");
}

#[test]
fn a_commit_message_is_judged_but_a_builds_output_is_not() {
    let rule = rule(json!({"kind": "content", "pattern": "WIP"}));
    assert_eq!(deed(&rule, "build", "echo WIP > out/banner"), None);
    assert_eq!(deed(&rule, "save", "git commit -m WIP").unwrap(), "sends \"WIP\"");
}

#[test]
fn a_fixture_may_be_committed_to_but_not_pushed() {
    let recipe = "cd $$(mktemp -d) && git commit -m x && git push";
    assert_eq!(deed(&forbidding("git commit"), "test", recipe), None);
    assert_eq!(deed(&forbidding("git push"), "test", recipe).unwrap(), "runs `git push`");
    let files = [
        (
            "x.py",
            "def sh(cmd, **more):\n    subprocess.run(cmd, **more)\nsh('git commit', cwd=tmp)",
        ),
        ("x.js", "execSync('git commit', { cwd: tmp })"),
    ];
    assert_eq!(denial(&forbidding("git commit"), &files, "python x.py; node x.js"), None);
}

#[test]
fn tampering_counts_only_in_the_project() {
    let tampering = |text| {
        let disk = disk(&[("x.sh", text)]);
        let effects = analyse(&call(Action::Shell("sh x.sh")), &site(&disk)).unwrap();
        assert_eq!(effects.commands().iter().find(|words| words[0] == "intent-review"), None);
        effects.tampering(&site(&disk)).map(|breach| breach.what.to_string())
    };
    assert_eq!(tampering("cd \"$(mktemp -d)\"\nintent-review init\nrm -r .intent-review"), None);
    assert_eq!(tampering("intent-review duty done backup"), None);
    assert_eq!(tampering("rm -r .intent-review").unwrap(), "removes .intent-review");
    assert!(tampering("intent-review pause").unwrap().contains("only the user may run"));
}

const PACKAGE: &str = r#"{"scripts": {"test": "rm -rf out && jest > out.txt", "ci": "npm test && tsc",
    "lax": "npm test || true", "fix": "eslint --fix . && jest", "save": "git commit -am x",
    "safe": "npm test && git commit -am x"}}"#;

#[test]
fn a_script_proves_itself_and_what_its_success_depends_on() {
    let disk = disk(&[("package.json", PACKAGE)]);
    let effects = |command| analyse(&call(Action::Shell(command)), &site(&disk)).unwrap();
    for (command, first, is_proved) in [
        ("npm test", "npm test", true),
        ("npm run fix", "npm run fix", true),
        ("npm run ci", "npm test", true),
        ("npm run lax", "npm test", false),
        ("npm test && npm run fix", "npm test", false),
    ] {
        assert_eq!(proves(&effects(command), first, &site(&disk)), is_proved, "{command}");
    }
    assert!(!effects("npm test").edits_files(&site(&disk)));
    assert!(!effects("npm run lax").only_reads());
}

#[test]
fn a_script_may_run_the_required_command_itself() {
    let before =
        |first| rule(json!({"kind": "require-before", "commands": ["git commit"], "first": first}));
    let files = [
        ("package.json", PACKAGE),
        ("Makefile", "save: test\n\tgit commit -am x\ntest:\n\tpytest\n"),
        ("a.sh", "if ! npm test; then exit 1; fi\ngit commit -am x"),
    ];
    for command in ["npm run safe", "npm test && npm run save", "npm test && git commit", "sh a.sh"]
    {
        assert_eq!(denial(&before("npm test"), &files, command), None, "{command}");
    }
    assert_eq!(denial(&before("make test"), &files, "make save"), None);
    assert_eq!(denial(&before("pytest"), &files, "make save"), None);
    assert!(
        denial(&before("npm test"), &files, "npm run save").unwrap().contains("has not passed")
    );
}
