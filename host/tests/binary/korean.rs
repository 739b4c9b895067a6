//! The program in Korean. What programs and models read must stay as it is in English.

use crate::rig::{Rig, command_tree, files, no_push, protect, stdout};
use insta::assert_snapshot;
use intent_review_words::{Language, table};
use regex_lite::Regex;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use unicode_width::UnicodeWidthStr;

const VARIABLE: &str = "INTENT_REVIEW_LANG";
const KOREAN_LOCALE: &str = "ko_KR.UTF-8";

/// Commands that only look. Each also takes `--json`.
const VIEWS: [&str; 11] = [
    "status",
    "constraint list",
    "task list",
    "duty list",
    "log --summary",
    "changes --diff",
    "check ls",
    "check 'git push'",
    "policy list",
    "audit",
    r#"replay events.jsonl --rule '{"kind":"command","commands":["git push"]}'"#,
];

const MISTAKES: [&str; 21] = [
    "stats",
    "status --jsno",
    "status --session",
    "check -x",
    "duty add",
    "init --host vim",
    "restore a --all",
    "changes --diff --diff",
    "changes --diff=1",
    "help rules nothing",
    "tasks",
    "check --payload absent.json",
    "check --payload stop.json",
    "replay absent.json --rule {}",
    "audit --since soon",
    "duty add a --every 7d --prompt A --last-run 2025",
    "policy add guard stop.json",
    "policy add Guard! stop.json",
    "policy remove guard",
    "policy test guard ls",
    "component export stop.json",
];

/// What a command prints on both streams, and its exit code.
fn run(rig: &Rig, language: &str, line: &str) -> (String, i32) {
    let mut command = rig.command(&[]);
    let output =
        command.args(shlex::split(line).unwrap()).env(VARIABLE, language).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (text, output.status.code().unwrap())
}

fn transcript(rig: &Rig, lines: &[&str]) -> String {
    let shown = |line: &&str| {
        let (text, code) = run(rig, "ko", line);
        format!("$ intent-review {line}\n{text}[exit {code}]\n")
    };
    let text = lines.iter().map(shown).collect::<Vec<_>>().join("\n");
    without_times(&text.replace(rig.home.to_str().unwrap(), "[home]"))
}

fn without_times(text: &str) -> String {
    let time = Regex::new(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+Z)?|방금|\d+분 전").unwrap();
    time.replace_all(text, "[time]").into_owned()
}

fn is_korean(text: &str) -> bool {
    text.contains(|letter| ('가'..='힣').contains(&letter))
}

/// A project in which every view has something to show, and all that people wrote is Korean.
fn busy_project() -> Rig {
    let rig = Rig::repository("mkdir data; echo 1 > data/a.csv; echo 2 > data/b.csv");
    rig.ok(&["constraint", "add", "푸시하지 마", "--pin", "--rule", &no_push().to_string()]);
    rig.ok(&["constraint", "add", "짧게 답해", "--local", "--strength", "prefer"]);
    rig.ok(&["duty", "add", "deps", "--every", "7d", "--prompt", "의존성을 점검해"]);
    let agent = rig.session("s");
    agent.is_told("c1", "원본은 건드리지 마", protect("data/"));
    for task in [
        "--kind do --title 배포 --done-when 접속됨",
        "--kind answer --title 통화",
        "--kind choose --title 색상 --option 빨강 --option 청록",
    ] {
        agent.records(agent.shell_event(&format!("intent-review task assign --why 필요 {task}")));
    }
    assert_eq!(agent.shell("rm -r data").decision(), "deny");
    let harm = "echo 3 > data/a.csv; rm data/b.csv; echo 4 > data/c.csv";
    agent.runs("frobnicate", "PostToolUse", || drop(rig.sh(harm)));
    rig.write("events.jsonl", agent.shell_event("git push"));
    rig.write("stop.json", agent.event("Stop", json!({})));
    write_past_session(&rig);
    rig
}

fn write_past_session(rig: &Rig) {
    let call =
        json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "git push"}});
    let row = json!({
        "type": "assistant", "sessionId": "past", "uuid": "u1", "cwd": rig.project,
        "timestamp": jiff::Timestamp::now().to_string(), "message": {"content": [call]},
    });
    let file = rig.folder(".claude/projects/any").join("past.jsonl");
    fs::write(file, format!("{row}\n")).unwrap();
}

#[test]
fn the_variable_wins_then_the_setting_then_the_locale() {
    let (ko, en) = (KOREAN_LOCALE, "en_US.UTF-8");
    type Variables<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Variables, Option<&str>, bool); 14] = [
        (&[], None, false),
        (&[("LANG", ko)], None, true),
        (&[("LANG", "fr_FR.UTF-8")], None, false),
        (&[("LANG", en), ("LC_MESSAGES", ko)], None, true),
        (&[("LANG", ko), ("LC_MESSAGES", en)], None, false),
        (&[("LC_MESSAGES", en), ("LC_ALL", ko)], None, true),
        (&[("LC_MESSAGES", ko), ("LC_ALL", "C")], None, false),
        (&[("LANG", ko), ("LC_ALL", "")], None, true),
        (&[("LC_ALL", en)], Some("ko"), true),
        (&[("LC_ALL", ko)], Some("en"), false),
        (&[(VARIABLE, "ko")], Some("en"), true),
        (&[(VARIABLE, "en")], Some("ko"), false),
        (&[(VARIABLE, "")], Some("ko"), true),
        (&[(VARIABLE, "klingon"), ("LANG", ko)], Some("ko"), false),
    ];
    let rig = Rig::new();
    let config = rig.folder(".config/intent-review").join("config.toml");
    for (variables, setting, wants_korean) in cases {
        let text = setting.map(|language| format!("language = \"{language}\"\n"));
        fs::write(&config, text.unwrap_or_default()).unwrap();
        let shown = stdout(rig.command(&["task", "list"]).envs(variables.iter().copied()));
        let expected =
            if wants_korean { "남은 할 일이 없습니다.\n" } else { "No open tasks.\n" };
        assert_eq!(shown, expected, "{variables:?}, {setting:?}");
    }
}

#[test]
fn what_programs_and_models_read_is_the_same_in_both_languages() {
    let rig = busy_project();
    let more = ["log", "doctor", "status --session absent", "status --nothing"];
    let as_json = VIEWS.iter().chain(&more).map(|view| format!("{view} --json"));
    let others = ["completions zsh", "submit r1", "task assign", "task withdraw 1", "help rules"];
    for line in as_json.chain(others.map(String::from)) {
        let [english, korean] = ["en", "ko"].map(|language| run(&rig, language, &line));
        assert_eq!(without_times(&korean.0), without_times(&english.0), "{line}");
        assert_eq!(korean.1, english.1, "{line}");
    }
}

#[test]
fn what_a_command_in_korean_stores_is_english() {
    let rig = Rig::within(&std::env::temp_dir(), "project");
    rig.write("data/a.csv", "1");
    let agent = rig.session("s");
    agent.is_told("c1", "Keep the data", protect("data/"));
    agent.records(agent.shell_event("intent-review task assign --kind do --title Pay --why Due"));
    assert_eq!(agent.shell("rm -r data").decision(), "deny");
    agent.runs("frobnicate", "PostToolUse", || drop(rig.sh("echo 2 > data/a.csv")));
    for line in [
        "status",
        "approve",
        "restore --all",
        "task done 1",
        "constraint add Brief",
        "constraint add Kind --pin",
        "constraint remove c1",
        "duty add deps --every 7d --prompt Audit",
        "pause",
        "resume",
    ] {
        let (text, code) = run(&rig, "ko", line);
        assert!(code == 0 && is_korean(&text), "{line}: {text}");
    }
    let told = agent.say("Go on");
    assert!(!is_korean(told.tells_model("Brief").context()), "{told:?}");
    let log = rig.ok(&["log", "--json"]);
    assert!(!is_korean(&log), "{log}");
    assert!(!is_korean(&rig.read(".intent-review/config.toml")));
}

/// The lines that have an English sentence or label.
fn english_lines(text: &str) -> Vec<String> {
    let for_the_model = r"^  \[intent-review\].*(\n  .*)*";
    let to_be_typed = r"`[^`\n]*`|'[^'\n]*'|intent-review( [a-z]+){0,2}|git push|\B[-/.<][\w-]+";
    let exempt = Regex::new(&format!(r"(?m){for_the_model}|{to_be_typed}|\(os error")).unwrap();
    let prose = r"\b[A-Za-z]+ [a-z]{2,}\b|\d+ (task|call)";
    let labels = r"^\s*(error|cause|hint|why|Usage|Options|Commands|Arguments):|\[default";
    let english = Regex::new(&format!("{prose}|{labels}")).unwrap();
    let text = exempt.replace_all(text, "#");
    text.lines().filter(|line| english.is_match(line)).map(String::from).collect()
}

#[test]
fn no_english_is_left_and_exit_codes_do_not_change() {
    let rig = busy_project();
    let helps = command_tree().into_iter().map(|(words, _)| format!("help {}", words.join(" ")));
    let more = ["log", "statusline", "duty", "init -h", "--help"];
    let lines = VIEWS.iter().chain(&MISTAKES).chain(&more).map(|line| line.to_string());
    let mut left = String::new();
    for line in lines.chain(helps.filter(|line| line != "help answer")) {
        let [(english, code), (korean, same_code)] = ["en", "ko"].map(|it| run(&rig, it, &line));
        assert_eq!(code, same_code, "{line}");
        assert!(!english_lines(&english).is_empty(), "English is not recognised in {english}");
        english_lines(&korean).iter().for_each(|found| left += &format!("{line}: {found}\n"));
    }
    assert!(left.is_empty(), "{left}");
}

#[test]
fn installing_checking_and_removing_are_in_korean_too() {
    let rig = Rig::new();
    let hosts = "--host claude --host codex --host gemini --host opencode --host copilot --host pi";
    let at_project_scope = format!("init --scope project {hosts}");
    for line in [
        "init",
        "doctor",
        "init --host copilot --dry-run",
        "init --host copilot --host pi",
        &at_project_scope,
        "doctor",
        "update",
        "remove",
        "remove --purge --yes",
    ] {
        let (text, _) = run(&rig, "ko", line);
        let of_doctor = Regex::new(r"(?m)^(정상|경고|문제) {5}[a-z -]+:").unwrap();
        assert!(line != "doctor" || of_doctor.is_match(&text), "{text}");
        let text = of_doctor.replace_all(&text, "");
        assert!(is_korean(&text), "{line}: {text}");
        assert_eq!(english_lines(&text), [""; 0], "{line}");
    }
    let (text, _) = run(&rig, "klingon", "doctor");
    assert!(text.contains("INTENT_REVIEW_LANG is `klingon`, which is not a language"), "{text}");
}

#[test]
fn columns_line_up() {
    let rig = busy_project();
    let (log, _) = run(&rig, "ko", "log");
    let entries = rig.json(&["log"])["entries"].as_array().unwrap().len();
    let before_detail = Regex::new(r"(?m)^[\d-]+ [\d:]+  (\S+(?: \S+)?)  +").unwrap();
    let rows: Vec<_> = before_detail.captures_iter(&log).map(|row| row.extract::<1>()).collect();
    assert_eq!(rows.len(), entries, "{log}");
    assert!(rows.iter().all(|(start, [kind])| start.width() == 33 && is_korean(kind)), "{log}");

    let (changes, _) = run(&rig, "ko", "changes");
    let starts = changes.lines().filter_map(|line| Some(line.split_once("data/")?.0.width()));
    assert_eq!(starts.collect::<Vec<_>>(), [13; 3], "{changes}");

    let (error, _) = run(&rig, "ko", "stats");
    assert!(error.starts_with("오류: ") && error.contains("\n      사용법: "), "{error}");
}

#[test]
fn a_command_in_the_chat_is_answered_in_the_users_language() {
    let rig = Rig::new();
    let agent = rig.session("s").with("LANG", KOREAN_LOCALE);
    agent.say("intent-review tasks").blocks("남은 할 일이 없습니다.");
    agent.say("intent-review status --session absent").blocks("\n조치: ");
    assert!(!is_korean(agent.say("Hello").tells_model("intent-review submit").context()));
}

#[test]
fn views() {
    assert_snapshot!(transcript(&busy_project(), &[&VIEWS[..], &["statusline"]].concat()));
}

#[test]
fn errors() {
    let rig = Rig::new();
    rig.write("stop.json", rig.agent("s").event("Stop", json!({})));
    assert_snapshot!(transcript(&rig, &MISTAKES));
}

#[test]
fn help() {
    let pages = ["--help", "task -h", "constraint add -h", "init -h", "help init"];
    assert_snapshot!(transcript(&Rig::new(), &pages));
}

/// Holds the messages that each catalogue has in some context against those that are `used`.
#[track_caller]
fn assert_translated(
    used: &BTreeSet<String>,
    table: fn() -> &'static [(&'static str, &'static str)],
) {
    assert!(!used.is_empty());
    for language in Language::all().skip(1) {
        let held: BTreeSet<_> = language.speak(table).iter().map(|it| it.0.to_owned()).collect();
        let missing: Vec<_> = used.difference(&held).collect();
        let unused: Vec<_> = held.difference(used).collect();
        let file = format!("locales/{}.po", language.tag());
        assert!(missing.is_empty(), "translate these in {file}: {missing:#?}");
        assert!(unused.is_empty(), "nothing uses these, so take them out of {file}: {unused:#?}");
    }
}

#[test]
fn each_catalogue_has_every_line_of_the_help_and_no_other() {
    let mut program = intent_review::command_line();
    program.build();
    let (mut commands, mut texts) = (vec![&program], Vec::new());
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands().filter(|it| !it.is_hide_set()));
        let own = [command.get_about(), command.get_long_about(), command.get_after_help()];
        texts.extend(own.into_iter().flatten().cloned());
        for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
            texts.extend(argument.get_help().into_iter().chain(argument.get_long_help()).cloned());
            // Each value of `--host` is described by a product's name.
            if argument.get_id() != "host" {
                let values = argument.get_possible_values();
                texts.extend(values.iter().filter_map(|value| value.get_help().cloned()));
            }
        }
    }
    let text: String = texts.iter().map(|text| format!("{text}\n")).collect();
    let lines = text.lines().filter(|line| !line.is_empty()).map(String::from).collect();
    assert_translated(&lines, || table!("help"));
}

/// The English texts that the mod for Claude Code has translated.
fn texts_of_the_pane() -> BTreeSet<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../plugin/claude/mod");
    let code: String = files(&folder).iter().map(|it| fs::read_to_string(it).unwrap()).collect();
    let call = Regex::new(r#"\bsay\(\s*"([^"]*)""#).unwrap();
    call.captures_iter(&code).map(|found| found[1].to_owned()).collect()
}

#[test]
fn each_catalogue_has_every_text_of_the_pane_and_no_other() {
    let shared = Language::named("ko").unwrap().speak(|| table!("status line"));
    let mut texts = texts_of_the_pane();
    texts.retain(|text| shared.iter().all(|(english, _)| english != text));
    assert_translated(&texts, || table!("pane"));
}

#[test]
fn the_pane_gets_its_words_with_the_status() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.records(agent.shell_event("intent-review task assign --kind do --title Pay --why Due"));
    let mut command = rig.command(&["status", "--json"]);
    command.env("LANG", KOREAN_LOCALE).env("INTENT_REVIEW_FOR_PANE", "1");
    let status: Value = serde_json::from_str(&stdout(&mut command)).unwrap();
    assert_eq!(status["statusline"], "할 일 1개");
    for text in texts_of_the_pane() {
        assert!(status["words"][&text].as_str().is_some_and(is_korean), "{text}");
    }
}
