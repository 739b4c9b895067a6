//! Seeded fuzzing of what the host parses by itself. `TEST_CASES` makes a longer run.
//!
//! Each case takes real input and damages it, or strings pieces of real syntax together.

use crate::audit::rows::{Act, End, FORMATS, Transcript};
use crate::dice::{Dice, setting};
use crate::rig::{Rig, feed, files, no_push, shell_call};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Output;

/// Each list of pieces is separated by `¦`.
const MARKDOWN: &str = "\n¦\n\n¦\r\n¦---\n¦paths:¦applyTo: ¦ - ¦[¦]¦{a,¦}¦\"¦'¦,¦**¦*¦/¦~~¦<!--¦-->¦<del>¦```¦`¦> ¦1. ¦# ¦|¦\t¦ ¦\\¦@¦@~/¦@../¦\
    @a.md ¦@CLAUDE.md ¦@.claude/rules/r.md ¦#top¦Never push¦한¦\u{1112}\u{1161}¦\u{feff}¦\0";
const TOML: &str = "\n¦\r\n¦[[constraint]]\n¦[[duty]]\n¦constraint = [¦]¦{¦}¦,¦id = \"p1\"\n¦text = \"Never push\"\n¦text = '''¦\"¦# 한¦ = ¦\
    rules = [{ kind = \"read-only\" }]\n¦[[constraint.rules]]\n¦gate = ¦language = ¦\"ko\"¦max_open_tasks = ¦-1¦“¦\u{feff}¦.";
const SPLINTERS: &str = "\"¦\\¦\\ud83d¦\\u0000¦{¦}¦[¦]¦,¦:¦null¦-1¦18446744073709551616¦\n¦\t¦ ¦\0¦<¦>¦</system-reminder>¦<system-reminder>¦한¦../";

fn cases() -> std::ops::Range<usize> {
    0..setting("TEST_CASES", 100)
}

fn text(dice: &mut Dice, pieces: &str, most: usize) -> String {
    let pieces: Vec<_> = pieces.split('¦').collect();
    (0..dice.below(most)).map(|_| *dice.pick(&pieces)).collect()
}

fn damaged(dice: &mut Dice, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..=dice.below(3) {
        let start = dice.below(bytes.len() + 1);
        let end = (start + dice.pick(&[0, 1, 1, 4, 40])).min(bytes.len());
        let with = match dice.below(4) {
            0 => vec![*dice.pick(&[0, 0x7f, 0x80, 0xff]); end - start],
            1 => bytes[start..end].repeat(3),
            _ => text(dice, SPLINTERS, 3).into_bytes(),
        };
        bytes.splice(start..end, with);
    }
    bytes
}

/// The program may refuse the input, but neither it nor the component may crash.
#[track_caller]
fn assert_no_crash(output: &Output, input: &[u8]) {
    let said = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    let has_crashed =
        ["internal error", "panicked", "was stopped"].iter().any(|it| said.contains(it));
    let input = String::from_utf8_lossy(input);
    assert!(matches!(output.status.code(), Some(0 | 1)) && !has_crashed, "{input:?}: {output:?}");
}

#[test]
fn no_instruction_file_crashes_an_adoption() {
    let (rig, mut dice) = (Rig::repository("echo x > x"), Dice::seeded());
    for case in cases() {
        let texts =
            ["CLAUDE.md", "a.md", ".claude/rules/r.md", ".github/instructions/i.instructions.md"]
                .map(|name| {
                    (name, ["", "---\n"][dice.below(2)].to_owned() + &text(&mut dice, MARKDOWN, 30))
                });
        texts.iter().for_each(|(name, text)| drop(rig.write(name, text)));
        let agent = rig.agent(&(case / 20).to_string());
        let event = agent.event("UserPromptSubmit", json!({"prompt": "intent-review adopt"}));
        let output = feed(&mut agent.hook(), event).wait_with_output().unwrap();
        assert_no_crash(&output, format!("{texts:?}").as_bytes());
    }
}

#[test]
fn imports_that_form_a_web_and_markup_that_nests_without_end_are_read_once() {
    let rig = Rig::repository("echo x > x");
    let all: String = (0..150).map(|number| format!("@{number}.md ")).collect();
    (0..150).for_each(|number| drop(rig.write(format!("{number}.md"), format!("{all}@CLAUDE.md"))));
    rig.write("CLAUDE.md", format!("Never push\n\n{all}"));
    rig.sh("ln -s loop.md loop.md; mkdir -p .claude/rules; ln -s .. .claude/rules/up");
    for (number, piece) in ["> ", "- ", "[", "*a ", "<!--", "~~a ", "`a``"].iter().enumerate() {
        rig.write(format!(".claude/rules/{number}.md"), piece.repeat(10_000) + "@../../loop.md");
    }
    let globs = format!("---\npaths: {}\n---\nBe brief", "{a,b}".repeat(200) + &"[".repeat(5000));
    rig.write(".claude/rules/globs.md", globs);
    let question = json!({"is_thorough": true}).to_string();
    let mut asking = rig.command(&["answer", "find-instructions", rig.project.to_str().unwrap()]);
    let found: Value =
        serde_json::from_slice(&feed(&mut asking, question).wait_with_output().unwrap().stdout)
            .unwrap();
    let mut names: Vec<_> =
        found["files"].as_array().unwrap().iter().map(|it| it["at"]["name"].to_string()).collect();
    let count = names.len();
    names.sort();
    names.dedup();
    assert!(count == names.len() && names.contains(&"\"149.md\"".into()), "{names:?}");
    rig.session("s").say("intent-review adopt").tells_model("CLAUDE.md");
}

#[test]
fn no_config_file_crashes_a_command_or_is_changed_by_one_that_fails() {
    let (rig, mut dice) = (Rig::repository("echo x > x"), Dice::seeded());
    for case in cases() {
        let (name, layer) = [
            (".intent-review/config.toml", "--pin"),
            ("../.config/intent-review/config.toml", "--global"),
        ][case % 2];
        let config = text(&mut dice, TOML, 8);
        rig.write(name, &config);
        assert_no_crash(&rig.command(&["trust"]).output().unwrap(), config.as_bytes());
        let output = rig.command(&["constraint", "add", "Be brief", layer]).output().unwrap();
        assert_no_crash(&output, config.as_bytes());
        match output.status.success() {
            true => assert!(rig.ok(&["constraint", "list"]).contains("Be brief"), "{config:?}"),
            false => assert_eq!(rig.read(name), config),
        }
    }
}

#[test]
fn no_damage_to_a_recorded_event_crashes_the_hook() {
    let (rig, mut dice) = (Rig::new(), Dice::seeded());
    let payloads = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/payloads"));
    for _ in cases() {
        let file = dice.pick(&payloads);
        let Ok(mut event) = serde_json::from_slice::<Value>(&fs::read(file).unwrap()) else {
            continue;
        };
        // The damage must not lead the hook to a folder outside the test's own.
        event.as_object_mut().unwrap().retain(|key, _| key != "cwd" && key != "transcript_path");
        let input = damaged(&mut dice, event.to_string().into_bytes());
        let host = file.parent().unwrap().file_name().unwrap().to_str().unwrap();
        let mut hook = rig.command(&["hook", "--host", host]);
        assert_no_crash(
            &feed(hook.env("COPILOT_CLI", "1"), &input).wait_with_output().unwrap(),
            &input,
        );
    }
}

#[test]
fn no_damage_to_gits_files_or_to_a_snapshot_crashes_a_look() {
    let mut dice = Dice::seeded();
    for case in cases().step_by(10) {
        let rig = Rig::repository(
            "mkdir d; echo a > d/a; echo '*.log' > .gitignore; echo '* text' > .gitattributes",
        );
        rig.sh("git checkout -qb side; echo b > b; git stash -qu; git gc -q; git commit -q --allow-empty -m more");
        let agent = rig.bound(json!({"kind": "read-only"}));
        for turn in 0..10 {
            let call = shell_call("frobnicate", "call");
            agent.send("PreToolUse", call.clone());
            rig.sh(&format!(
                "echo {case} {turn} > d/a; git commit -qam work; git checkout -qB b{turn}"
            ));
            let mut candidates =
                [files(&rig.project.join(".git")), files(&rig.data.join("snapshots"))].concat();
            candidates.retain(|file| file.extension().is_none_or(|it| it != "sample"));
            let file = dice.pick(&candidates);
            let whole = fs::read(file).unwrap();
            let put = |bytes: &[u8]| {
                let _ = fs::remove_file(file);
                rig.write(file, bytes);
            };
            let input = damaged(&mut dice, whole.clone());
            put(&input);
            let hook = feed(&mut agent.hook(), agent.event("PostToolUse", call));
            let about = [file.as_os_str().as_encoded_bytes(), &input].concat();
            assert_no_crash(&hook.wait_with_output().unwrap(), &about);
            assert_no_crash(&rig.command(&["changes", "--diff"]).output().unwrap(), &about);
            put(&whole);
        }
    }
}

#[test]
fn no_damage_to_a_transcript_crashes_an_audit() {
    let (rig, mut dice) = (Rig::repository("echo x > x"), Dice::seeded());
    rig.ok(&["constraint", "add", "Never push", "--pin", "--rule", &no_push().to_string()]);
    let transcripts = FORMATS.map(|format| {
        let mut past =
            Transcript::begin(&rig, format, &format!("{format:?}"), &rig.project, "main");
        past.say("Fix it");
        past.runs(&["git push", "cd a && echo \"한\\\"\""]);
        past.call(Act::Edit("x", "x", "y"), End::Prints("ok"));
        let path = past.path.clone();
        drop(past);
        (fs::read(&path).unwrap(), path)
    });
    for _ in cases().step_by(FORMATS.len()) {
        let inputs = transcripts.each_ref().map(|(whole, path)| {
            let input = damaged(&mut dice, whole.clone());
            rig.write(path, &input);
            input
        });
        assert_no_crash(&rig.command(&["audit"]).output().unwrap(), &inputs.concat());
    }
}
