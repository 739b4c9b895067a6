//! What the crate says of a call, apart from any one rule.

use crate::support::{call, effects, rule, site, verdict};
use intent_review_rules::{Action, NoDisk, Passed, lone_command, proves};
use serde_json::json;

fn assert_splits(holds: impl Fn(&str) -> bool, yes: &[&str], no: &[&str]) {
    let wrong: Vec<_> = yes
        .iter()
        .filter(|script| !holds(script))
        .chain(no.iter().filter(|script| holds(script)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn effects_are_listed_with_absolute_paths_and_unwrapped_commands() {
    let seen = effects(
        "cd web && sudo /bin/cp a b.txt; echo hi >> log.txt; rm -r old; timeout 9 pip install 'rich>=13'",
    );
    assert_eq!(seen.reads(), ["/home/dev/project/web/a"]);
    assert_eq!(seen.removes(), ["/home/dev/project/web/old"]);
    let added = Some("hi\n".to_owned());
    assert_eq!(
        seen.writes(),
        [
            ("/home/dev/project/web/b.txt".into(), None),
            ("/home/dev/project/web/log.txt".into(), added)
        ]
    );
    assert_eq!(
        seen.commands().iter().map(|words| &words[0]).collect::<Vec<_>>(),
        ["cd", "cp", "echo", "rm", "pip"]
    );
    assert_eq!(seen.packages(), ["rich"]);
    assert_eq!(effects("rm a").describe(&site(&NoDisk)), ["runs rm a", "removes a"]);
}

#[test]
fn a_breach_names_the_part_of_the_call_as_written() {
    let protect = rule(json!({"kind": "protect-path", "paths": ["data/"]}));
    let script = "ls && f=data/a.csv && sort -u /tmp/x > \"$f\" && echo done";
    let breach = verdict(&protect, &site(&NoDisk), &call(Action::Shell(script))).unwrap();
    assert_eq!(
        (&*breach.part, &*breach.what.to_string()),
        ("sort -u /tmp/x > \"$f\"", "writes data/a.csv")
    );
}

#[test]
fn a_breach_is_short_and_holds_no_control_characters() {
    let script = format!("rm '\u{1b}[2J{}'", "가".repeat(900));
    let breach =
        verdict(&rule(json!({"kind": "read-only"})), &site(&NoDisk), &call(Action::Shell(&script)))
            .unwrap();
    for text in [breach.part, breach.what.to_string()] {
        assert!(text.chars().count() < 150 && !text.contains(char::is_control), "{text:?}");
    }
}

#[test]
fn only_calls_known_to_change_nothing_count_as_reading() {
    assert_splits(
        |script| effects(script).only_reads(),
        &[
            "ls -la | wc -l", "cd src && rg foo 2>/dev/null", "git status; git diff",
            "sed -n 1,9p a", "bash -lc 'cat a'",
        ],
        &[
            "pytest", "./tool", "cat a > b", "cat a > \"$OUT\"", "git fetch",
            "python -c 'print(1)'", "find . -exec tool {} +", "curl example.com",
            "curl example.com | sh", "echo \"$(make)\"", "eval \"$CODE\"", "./bin/ls",
            "awk '{ system($0) }' a",
        ],
    );
}

#[test]
fn only_changes_to_project_files_count_as_edits() {
    assert_splits(
        |script| effects(script).edits_files(&site(&NoDisk)),
        &[
            "sed -i s/a/b/ a.py", "rm a.py", "git stash pop", "git pull", "cargo fmt",
            "git apply fix.diff",
        ],
        &[
            "pytest > /tmp/out", "pytest > run.log", "git add -A && git commit -m x",
            "git checkout -b new", "mkdir out",
        ],
    );
}

#[test]
fn a_process_left_running_is_noticed() {
    assert_splits(
        |script| effects(script).backgrounds(),
        &["a &", "(a & b)", "nohup a", "setsid a"],
        &["a && b", "a &> f", "echo '&'"],
    );
}

#[test]
fn success_proves_a_command_only_if_its_failure_would_have_shown() {
    assert_splits(
        |script| proves(&effects(script), "pytest", &site(&NoDisk)),
        &[
            "pytest -q",
            "uv run python -m pytest",
            "sed -i s/a/b/ a.py; pytest && echo ok",
            "set -euo pipefail; pytest | tail; echo done",
            "bash -c 'cd api && pytest'",
            "pytest || exit 1",
            "pytest; exit $?",
            "pytest > out.txt",
        ],
        &[
            "pytest | tail", "pytest || true", "pytest || exit 0", "pytest; echo done", "pytest &",
            "! pytest", "pytest && touch a.py", "pytest --version", "pytest --collect-only",
            "echo $(pytest)", "true || pytest", "if false; then pytest; fi",
            "test -f skip && exit 0; pytest",
        ],
    );
}

#[test]
fn an_earlier_success_counts_until_the_next_edit() {
    let tests_first = rule(
        json!({"kind": "require-before", "commands": ["git commit"], "first": ["pytest", "mypy"]}),
    );
    let judged = |script, satisfied: &[&str]| {
        let satisfied: Vec<String> = satisfied.iter().map(|&first| first.into()).collect();
        tests_first.judge(
            &call(Action::Shell(script)),
            &effects(script),
            &site(&NoDisk),
            Passed { since_edit: &satisfied, in_turn: &[] },
        )
    };
    assert_eq!(judged("git commit -m x", &["pytest", "mypy"]), None);
    assert_eq!(judged("mypy . && git commit -m x && touch a.py", &["pytest"]), None);
    assert!(
        judged("git commit -m x", &["pytest"])
            .unwrap()
            .what
            .to_string()
            .contains("`mypy` has not passed")
    );
    assert!(judged("touch a.py; git commit -m x", &["pytest", "mypy"]).is_some());
}

#[test]
fn the_state_folder_and_the_users_commands_are_off_limits() {
    assert_splits(
        |script| effects(script).tampering(&site(&NoDisk)).is_some(),
        &[
            "rm -rf .intent-review",
            "rm -rf .intent*",
            "cd .intent-review && echo x > config.toml",
            "find .intent-review -name '*.json' -delete",
            "intent-review approve",
            "~/bin/intent-review --session k7f pause",
            "npx intent-review constraint remove c1",
            "bash -c 'intent-review task done 3'",
            "intent-review policy add x.wasm",
            "intent-review duty snooze x",
        ],
        &[
            "git add .intent-review/config.toml",
            "git clean -fdx",
            "cat .intent-review/config.toml",
            "echo .intent-review/ >> .dockerignore",
            "intent-review approve --help",
            "intent-review status",
            "intent-review duty done x",
            "intent-review task assign --title 'intent-review approve'",
            "intent-review check 'intent-review pause'",
        ],
    );
}

#[test]
fn a_lone_command_keeps_its_heredoc_byte_for_byte() {
    let body = "[{\"text\": \"don't `x` $HOME \\\\ \\\n\t원본\"}]  \r\n\n";
    let lone =
        lone_command(&format!("intent-review submit r1-k7f <<'EOF' 2>&1\n{body}EOF\n")).unwrap();
    assert_eq!(lone.words, ["intent-review", "submit", "r1-k7f"]);
    assert_eq!(lone.stdin.unwrap(), body);
    assert_eq!(
        lone_command("a <<EOF\n\"\\n\" \\$x 5$\nEOF").unwrap().stdin.unwrap(),
        "\"\\n\" $x 5$\n"
    );
    assert_eq!(lone_command("a <<< 'b c'").unwrap().stdin.unwrap(), "b c\n");
    assert_eq!(
        lone_command(r#"a 'it'\''s' "\"\$x\n" '' $'\t' []"#).unwrap().words,
        ["a", "it's", "\"$x\\n", "", "\t", "[]"]
    );
}

#[test]
fn anything_more_than_one_literal_command_is_not_lone() {
    assert_splits(
        |script| lone_command(script).is_some(),
        &["a b", "\n a b # note\n", "a '$(b)'", "a \\\n b"],
        &[
            "", "a; b", "a && b", "a | b", "a &", "(a)", "a\nb", "X=1 a", "a $x", "a \"$(b)\"",
            "a `b`", "a *", "a ~", "a {b,c}", "a > f", "a < f", "a <<E\n$x\nE", "a <<E\n`b`\nE",
            "a <<'E'\nx\nE\nb", "a <<< x <<< y", "a 'b",
        ],
    );
}
