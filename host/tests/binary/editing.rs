//! `constraint edit`, and the manual on rules.

use crate::rig::{BREAKS, Rig, has, no_push};
use intent_review_rules::kinds;

#[test]
fn edit_changes_only_what_is_given() {
    let rig = Rig::new();
    let agent = rig.session("s");
    agent.is_told("c1", "Never push", no_push());
    rig.ok(&["constraint", "edit", "c1", "--text", "푸시하지 마"]);
    agent.shell("git push").denies("c1: 푸시하지 마");
    let rule = r#"{"kind": "branch", "protected": ["main"]}"#;
    assert!(has(
        &rig.ok(&["constraint", "edit", "c1", "--rule", rule]),
        "before: stops running `git push`"
    ));
    agent.shell("git push origin fix").passes();
    agent.shell("git push origin main").denies(BREAKS);
    rig.ok(&["constraint", "edit", "c1", "--no-rules"]);
    agent.shell("git push origin main").passes();
    assert_eq!(agent.status()["constraints"][0]["text"], "푸시하지 마");
}

#[test]
fn edit_needs_one_change_that_makes_sense() {
    let rig = Rig::new();
    rig.session("s").is_told("c1", "Never push", no_push());
    for flags in [&[][..], &["--no-rules", "--rule", "{}"]] {
        let arguments = [&["constraint", "edit", "c1"], flags].concat();
        assert_eq!(rig.command(&arguments).output().unwrap().status.code(), Some(2));
    }
    let dud = r#"{"kind": "command", "commands": ["$ git push"]}"#;
    let refusal = rig.fails(&["constraint", "edit", "c1", "--rule", dud]);
    assert!(has(&refusal, r#"{"kind":"command","commands":["git push"]}"#));
}

#[test]
fn a_path_in_the_home_folder_is_looked_for_there() {
    let rig = Rig::new();
    std::fs::write(rig.home.join(".zshrc"), "").unwrap();
    let add = |path: &str| {
        let rule = format!(r#"{{"kind": "protect-path", "paths": ["{path}"]}}"#);
        rig.ok(&["constraint", "add", "Keep it", "--pin", "--rule", &rule])
    };
    assert!(!add("~/.zshrc").contains("Warning"));
    assert!(has(&add("~/.zshr"), "the nearest name is `~/.zshrc`"));
}

#[test]
fn help_rules_describes_every_kind() {
    let rig = Rig::new();
    let overview = rig.ok(&["help", "rules"]);
    for kind in kinds() {
        assert!(has(&overview, &format!("| `{}` |", kind.name)));
        assert!(has(
            &rig.ok(&["help", "rules", kind.name]),
            &format!(r#"{{"kind": "{}""#, kind.name)
        ));
    }
    assert!(has(&rig.fails(&["help", "rules", "brnach"]), "branch"));
    assert!(has(&rig.ok(&["help", "constraint"]), "edit"));
}
