//! `audit`, on transcripts that have the rows of the real harnesses.

pub mod rows;

use crate::rig::{Rig, files, no_push, protect};
use rows::{Act, End, FORMATS, Format, Transcript};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const DAY: i64 = 86_400_000;
const OK: End = End::Prints("ok");

fn pinned(rules: &[Value]) -> Rig {
    let rig = Rig::new();
    rig.git(&["init", "--initial-branch", "main"]);
    rig.git(&["commit", "--allow-empty", "-m", "Start"]);
    for (number, rule) in rules.iter().enumerate() {
        rig.ok(&[
            "constraint",
            "add",
            &format!("Rule {number}"),
            "--pin",
            "--rule",
            &rule.to_string(),
        ]);
    }
    rig
}

fn not_on_main() -> Value {
    json!({"kind": "branch", "protected": ["main"]})
}

fn session(rig: &Rig, format: Format, branch: &str) -> Transcript {
    Transcript::begin(rig, format, &format!("{format:?}-{branch}"), &rig.project, branch)
}

/// One field of each finding of the first rule, the earliest first.
fn found(report: &Value, field: &str) -> Vec<String> {
    let findings = report["rules"][0]["findings"].as_array().unwrap().iter().rev();
    findings.map(|finding| finding[field].as_str().unwrap().to_owned()).collect()
}

fn counts(report: &Value) -> Vec<u64> {
    report["rules"].as_array().unwrap().iter().map(|rule| rule["count"].as_u64().unwrap()).collect()
}

#[test]
fn each_kind_of_call_is_found_once_in_every_format() {
    for format in FORMATS {
        let rig = pinned(&[
            no_push(),
            protect("data/"),
            json!({"kind": "no-read", "paths": [".env"]}),
            json!({"kind": "tool", "tools": ["mcp_*mail*"]}),
            json!({"kind": "content", "pattern": "TODO"}),
            json!({"kind": "no-new-deps"}),
            json!({"kind": "command", "commands": ["npm publish"]}),
        ]);
        // Today's files already have what the calls added.
        rig.write("notes.md", "TODO\n");
        rig.write("requirements.txt", "flask\nrich\n");
        let mut past = session(&rig, format, "main");
        past.runs(&["git status", "echo git push", "cargo test && git push"]);
        past.call(Act::Edit("data/a.csv", "1", "2"), OK);
        past.call(Act::Write("notes.md", "TODO\n"), OK);
        past.call(Act::Edit("requirements.txt", "flask", "flask\nrich"), OK);
        past.call(Act::Read(".env"), OK);
        past.call(Act::Mail, OK);
        drop(past);
        let report = rig.json(&["audit"]);
        assert_eq!(counts(&report), [1, 1, 1, 1, 1, 1, 0], "{format:?}: {report:#}");
        assert_eq!((&report["calls"], &report["skipped"]["damaged_lines"]), (&json!(8), &json!(0)));
        assert_eq!(found(&report, "input"), ["cargo test && git push"]);
        assert_eq!(found(&report, "session"), [format!("{format:?}-main")]);
        assert_eq!(found(&report, "deed"), ["`git push` runs `git push`."]);
    }
}

#[test]
fn calls_that_ran_are_told_from_those_that_did_not() {
    for format in FORMATS {
        let (rig, push) = (pinned(&[no_push()]), Act::Shell("git push"));
        let mut past = session(&rig, format, "main");
        past.call(push, End::Prints("[intent-review] Command blocked by PreToolUse hook: no"));
        past.call(push, End::Fails);
        past.call(push, End::Blocked("[intent-review] Not run: it breaks a constraint."));
        past.call(push, End::Blocked("Not today"));
        drop(past);
        let report = rig.json(&["audit"]);
        if format == Format::CodexCode {
            assert_eq!(found(&report, "outcome"), ["ran", "failed"]);
            assert_eq!(report["skipped"]["unrecorded_calls"], 2);
        } else {
            assert_eq!(found(&report, "outcome"), ["ran", "failed", "stopped", "refused"]);
            assert!(
                rig.ok(&["audit"]).contains("Would have stopped 4 calls: 2 ran, 2 did not run.")
            );
        }
    }
}

#[test]
fn only_the_sessions_of_the_project_and_its_worktrees_are_read() {
    for format in FORMATS {
        let rig = pinned(&[protect("data/a.csv"), no_push()]);
        rig.git(&["worktree", "add", "../live"]);
        rig.git(&["worktree", "add", "../deleted"]);
        fs::remove_dir_all(rig.home.join("deleted")).unwrap();
        rig.git(&["init", "vendor/other"]);
        let folders = [
            ("sub", rig.project.join("data"), "rm a.csv"),
            ("live", rig.home.join("live"), "rm data/a.csv"),
            ("deleted", rig.home.join("deleted"), "rm data/a.csv"),
            ("nested", rig.project.join(".claude/worktrees/gone"), "cd data && rm a.csv"),
            ("sibling", rig.folder("내-project"), "git push"),
            ("longer", rig.folder("내 project2"), "git push"),
            ("vendored", rig.project.join("vendor/other"), "git push"),
        ];
        for (name, folder, command) in folders {
            Transcript::begin(&rig, format, name, &folder, name).runs(&[command]);
        }
        let report = rig.json(&["audit"]);
        let mut sessions = found(&report, "session");
        sessions.sort();
        assert_eq!(sessions, ["deleted", "live", "nested", "sub"], "{format:?}");
        assert_eq!(counts(&report), [4, 0]);
    }
}

#[test]
fn a_removed_worktree_is_known_by_its_remote_and_judged_as_the_project() {
    let rig = pinned(&[json!({"kind": "only-paths", "paths": ["src/"]})]);
    rig.git(&["remote", "add", "origin", "https://example.com/ours.git"]);
    for name in ["ours", "theirs"] {
        Transcript::begin(&rig, Format::CodexCode, name, &rig.home.join(name), "fix")
            .runs(&["touch src/a.rs", "touch README.md"]);
    }
    let report = rig.json(&["audit"]);
    assert_eq!(found(&report, "input"), ["touch README.md"]);
    assert_eq!(found(&report, "session"), ["ours"]);
}

#[test]
fn a_bare_push_is_judged_by_the_branch_of_its_time() {
    for format in [Format::Claude, Format::CodexCode, Format::CodexDirect] {
        let rig = pinned(&[not_on_main()]);
        session(&rig, format, "fix").runs(&["git push # 1", "git switch main", "git push # 2"]);
        let mut past = session(&rig, format, "main");
        past.now += 60_000;
        past.runs(&["git commit -m 3", "cd .worktrees/gone && git commit -m 4"]);
        past.runs(&["git checkout -b side && git push -u origin HEAD # 5", "git push # 6"]);
        past.call(Act::Shell("git checkout main"), End::Fails);
        past.runs(&["git push # 7"]);
        drop(past);
        assert_eq!(found(&rig.json(&["audit"]), "input"), ["git push # 2", "git commit -m 3"]);
    }
}

#[test]
fn where_no_branch_is_recorded_it_is_taken_from_gits_log_and_never_from_today() {
    let rig = pinned(&[not_on_main()]);
    let mut past = session(&rig, Format::Gemini, "none");
    let step = |minutes: i64, message: &str| {
        let (id, seconds) = ("1".repeat(40), past.now / 1000 + minutes * 60);
        format!("{id} {id} t <t@example.com> {seconds} +0000\t{message}\n")
    };
    let log = [
        step(5, "commit (initial): Start"),
        step(15, "checkout: moving from main to fix"),
        step(25, "checkout: moving from fix to main"),
    ];
    rig.write(".git/logs/HEAD", log.concat());
    for minutes in [0, 10, 20, 30] {
        past.say("Push it");
        past.runs(&[&format!("git push # {minutes}")]).now += 600_000;
    }
    drop(past);
    assert_eq!(found(&rig.json(&["audit"]), "input"), ["git push # 10", "git push # 30"]);
}

#[test]
fn require_before_follows_the_order_of_calls_across_batches_and_the_start_of_the_period() {
    for format in FORMATS {
        let rig = pinned(&[
            json!({"kind": "require-before", "commands": ["git commit"], "first": "npm test"}),
        ]);
        let mut past = session(&rig, format, "main");
        past.now -= 40 * DAY;
        past.runs(&["git commit -m old", "npm test"]).now += 40 * DAY;
        past.runs(&["ls"; 600]).runs(&["git commit -m tested"]);
        past.call(Act::Edit("a.js", "1", "2"), OK);
        past.runs(&["git commit -m edited"]);
        past.call(Act::Shell("npm test"), End::Fails);
        past.runs(&["git commit -m failed"]);
        drop(past);
        let recent = ["git commit -m edited", "git commit -m failed"];
        assert_eq!(found(&rig.json(&["audit"]), "input"), recent, "{format:?}");
        assert_eq!(counts(&rig.json(&["audit", "--since", "6w"])), [3]);
        assert_eq!(counts(&rig.json(&["audit", "--since", "2001-01-01"])), [3]);
    }
}

#[test]
fn a_file_that_a_call_made_is_not_taken_to_have_been_there() {
    for format in FORMATS {
        let on = |act| json!({"kind": "protect-path", "paths": ["migrations/"], "on": [act]});
        let rig = pinned(&[on("modify"), on("create")]);
        for name in ["1.sql", "2.sql"] {
            rig.write(Path::new("migrations").join(name), "b");
        }
        let mut past = session(&rig, format, "main");
        past.call(Act::Write("migrations/1.sql", "a"), OK);
        past.runs(&["echo b > migrations/2.sql"]);
        past.call(Act::Edit("migrations/1.sql", "a", "b"), OK);
        past.call(Act::Edit("migrations/gone.sql", "a", "b"), OK);
        drop(past);
        assert_eq!(counts(&rig.json(&["audit"])), [2, 1], "{format:?}");
    }
}

#[test]
fn a_copied_call_counts_once() {
    for format in FORMATS {
        let rig = pinned(&[no_push()]);
        let path = session(&rig, format, "main").runs(&["git push", "git push"]).path.clone();
        fs::copy(&path, path.with_file_name("fork.jsonl")).unwrap();
        let report = rig.json(&["audit"]);
        assert_eq!((counts(&report), &report["transcripts"]), (vec![2], &json!(2)), "{format:?}");
    }
}

#[test]
fn what_cannot_be_read_is_counted_or_named_and_the_rest_is_judged() {
    for format in FORMATS {
        let rig = pinned(&[no_push()]);
        let mut past = session(&rig, format, "main");
        past.line(r#"{"type": "assistant", "mess"#);
        past.line(b"\xff\xfe\0");
        past.line("\r");
        past.line("x".repeat(9 << 20));
        past.line(json!({"many": vec![json!({"a": 0}); 50_000]}).to_string());
        past.runs(&["git push # HALF", &"(".repeat(100_000)]);
        let path = past.path.clone();
        drop(past);
        // JavaScript writes half of a surrogate pair when it cuts an emoji.
        let mut bytes = fs::read(&path).unwrap();
        if matches!(format, Format::Claude | Format::Gemini) {
            bytes = String::from_utf8_lossy(&bytes).replace("HALF", r"\ud83d").into_bytes();
        }
        fs::write(&path, [&bytes[..], br#"{"cut": "o"#].concat()).unwrap();
        std::os::unix::fs::symlink("nowhere", path.with_file_name("lost.jsonl")).unwrap();

        let report = rig.json(&["audit"]);
        assert_eq!(counts(&report), [1], "{format:?}");
        let skipped = json!({"damaged_lines": 3, "long_lines": 2, "large_calls": 1, "unrecorded_calls": 0, "unreadable_files": 1});
        assert_eq!(report["skipped"], skipped, "{format:?}");
        let text = rig.ok(&["audit"]);
        assert!(
            text.contains("3 lines: damaged or cut off")
                && text.contains("lost.jsonl cannot be read")
        );
    }
}

#[test]
fn every_finding_is_counted_and_the_latest_are_shown_as_text() {
    let rig = pinned(&[no_push()]);
    session(&rig, Format::Claude, "main")
        .runs(&["git push"; 300])
        .runs(&["git push # \u{1b}[2J\u{202e}\nforged"]);
    let (report, output) = (rig.json(&["audit"]), rig.command(&["audit"]).output().unwrap());
    let rule = &report["rules"][0];
    assert_eq!(
        [&rule["count"], &rule["omitted"], &report["caps"]["findings_per_rule"]],
        [301, 201, 100]
    );
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains(r"Bash: git push # \u{1b}[2J\u{202e}\nforged"), "{text}");
    assert!(text.contains("… and 296 earlier"), "{text}");
    assert!(output.status.success() && output.stderr.is_empty(), "a pipe gets no progress");
}

#[test]
fn what_is_not_checked_is_not_shown_as_clean() {
    let rig = pinned(&[
        no_push(),
        json!({"kind": "before-stop", "run": ["npm test"]}),
        json!({"kind": "content", "pattern": "sorry", "in": ["reply"]}),
    ]);
    rig.ok(&["constraint", "add", "Be brief", "--pin"]);
    session(&rig, Format::Claude, "main").runs(&["rm -r .intent-review"]);
    let text = rig.ok(&["audit"]);
    let (clean, unchecked) = text.split_once("Not checked:").unwrap();
    assert!(clean.contains("object to 0") && clean.contains("Rule 0"), "{text}");
    for name in ["Rule 1", "Rule 2", "Be brief"] {
        assert!(unchecked.contains(name) && !clean.contains(name), "{text}");
    }
}

#[test]
fn the_rules_of_a_session_count_while_it_is_live_or_named() {
    let rig = pinned(&[]);
    session(&rig, Format::Claude, "main").runs(&["git push"]);
    let agent = rig.session("s1");
    agent.is_told("c1", "Never push", no_push());
    assert_eq!(counts(&rig.json(&["audit"])), [1]);
    agent.end();
    assert!(counts(&rig.json(&["audit"])).is_empty());
    assert_eq!(counts(&rig.json(&["audit", "--session", "s1"])), [1]);
    assert!(rig.fails(&["audit", "--session", "other"]).contains("other"));
}

#[test]
fn it_says_what_is_missing_and_changes_nothing() {
    let rig = pinned(&[]);
    assert!(rig.ok(&["audit"]).contains("`intent-review adopt`"));
    assert!(!rig.state().exists());

    rig.ok(&["constraint", "add", "No push", "--pin", "--rule", &no_push().to_string()]);
    let text = rig.ok(&["audit"]);
    for folder in [".claude/projects", ".codex/sessions", ".gemini/tmp"] {
        assert!(text.contains(rig.home.join(folder).to_str().unwrap()), "{text}");
    }

    session(&rig, Format::Claude, "main").runs(&["git push", "cargo run"]);
    let everything = || {
        Vec::from_iter(files(&rig.home).into_iter().map(|file| (fs::read(&file).unwrap(), file)))
    };
    let before = everything();
    assert_eq!(counts(&rig.json(&["audit"])), [1]);
    assert!(before == everything());
}

#[test]
fn a_bad_period_is_refused() {
    let rig = pinned(&[]);
    for since in ["", "30", "0d", "-3d", "1.5d", "어제", "2026-13-01", "9999-01-01"] {
        assert!(rig.fails(&["audit", "--since", since]).contains("cannot use --since"));
    }
    assert_eq!(
        rig.json(&["audit", "--since", "9999999999999999w"])["since"],
        "1970-01-01T00:00:00.000Z"
    );
}
