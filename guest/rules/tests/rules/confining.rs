//! How a rule from a nested or path-scoped instruction file is confined.

use crate::support::{MemoryDisk, assert_verdicts, paths, rule, site};
use intent_review_rules::{NoDisk, Rule};
use proptest::prelude::*;
use serde_json::{Value, json};

fn confined(rule: Rule, folder: &str, globs: &[&str]) -> Rule {
    let globs: Vec<String> = globs.iter().map(|glob| (*glob).to_owned()).collect();
    rule.confined(folder, &globs, &site(&NoDisk))
}

fn read_only() -> Rule {
    rule(json!({"kind": "read-only"}))
}

#[test]
fn the_folder_and_the_globs_replace_what_the_model_wrote() {
    let written = rule(json!({"kind": "read-only", "within": ["web/"], "passes": ["ls"]}));
    assert_eq!(confined(written.clone(), "", &[]), written);
    let cases: [(&str, &[&str], Value); 7] = [
        ("packages/api", &[], json!(["packages/api/"])),
        ("api", &[], json!(["./api/"])),
        ("", &["src/**/*.py", "*.md"], json!(["src/**/*.py", "*.md"])),
        ("api", &["*.py", "/db/", "!db/a.py"], json!(["api/**/*.py", "api/db/", "!api/db/a.py"])),
        ("api", &["!*.md"], json!(["./api/", "!api/**/*.md"])),
        ("api", &["../web/*.ts"], json!(["web/*.ts"])),
        ("", &["{src/a,lib}/*.{ts,js}"], json!(["src/a/*.{ts,js}", "lib/*.{ts,js}"])),
    ];
    for (folder, globs, within) in cases {
        let expected = json!({"kind": "read-only", "within": within});
        assert_eq!(confined(written.clone(), folder, globs).to_value(), expected);
    }
}

#[test]
fn a_path_may_count_from_the_folder_or_from_the_root() {
    for written in [
        "src/gen/",
        "/src/gen",
        "./src/gen/",
        "gen/",
        "packages/api/src/gen/",
        "/packages/api/src/gen",
        "packages/*/src/gen/",
        "/home/dev/project/packages/api/src/gen",
    ] {
        assert_verdicts(
            &confined(paths("protect-path", &[written]), "packages/api", &[]),
            &NoDisk,
            &["touch packages/api/src/gen/a"],
            &["touch src/gen/a", "touch packages/web/src/gen/a", "touch packages/api/src/a"],
        );
    }
}

#[test]
fn a_name_is_not_taken_for_a_folder_above() {
    let protect = confined(paths("protect-path", &["src/"]), "src/app", &[]);
    assert_verdicts(&protect, &NoDisk, &["touch src/app/src/a"], &["touch src/app/a"]);
}

#[test]
fn every_character_of_the_folder_stands_for_itself() {
    for folder in ["app/[id]", "a*", "{a,b}", "my app", "문서", "!a", "~", " a"] {
        let from_root = format!("./{folder}/out/gen");
        let touch = |folder: &str| format!("touch './{folder}/out/gen/x'");
        let others = ["app/i", "ab", "a", "web/my app", "web/문서"].map(touch);
        for rule in
            [read_only(), paths("protect-path", &["out/gen"]), paths("protect-path", &[&from_root])]
        {
            let rule = confined(rule, folder, &[]);
            assert_verdicts(&rule, &NoDisk, &[&touch(folder)], &others.each_ref().map(|it| &**it));
            assert!(rule.covers().ends_with(&format!(" in {folder}/")), "{}", rule.covers());
        }
    }
}

#[test]
fn a_file_to_change_is_the_roots_if_only_the_root_has_it() {
    let changed = |files: &[&str]| {
        let due = rule(json!({"kind": "before-stop", "changed": ["CHANGELOG.md"]}));
        due.confined("api", &[], &site(&MemoryDisk::with_files(files))).to_value()["changed"].take()
    };
    assert_eq!(changed(&["CHANGELOG.md"]), json!(["CHANGELOG.md"]));
    assert_eq!(changed(&["CHANGELOG.md", "api/CHANGELOG.md"]), json!(["api/**/CHANGELOG.md"]));
}

proptest! {
    #[test]
    fn the_result_is_sound_and_confining_it_again_changes_nothing(
        folder in r"([ab가 !~*\[\]{},\\]{1,3}/){0,3}",
        globs in prop::collection::vec(r"[ab/.!~*\[\]{},\\ ]{0,8}", 0..3),
        own in r"[ab/.!~*\[\]{},\\]{1,8}",
    ) {
        let written = Rule::parse(&json!({"kind": "no-read", "paths": ["a", own]}));
        let once = written.unwrap_or_else(|_| read_only()).confined(&folder, &globs, &site(&NoDisk));
        prop_assert!(Rule::parse(&once.to_value()).is_ok(), "{}", once.to_value());
        prop_assert_eq!(once.clone().confined(&folder, &globs, &site(&NoDisk)).to_value(), once.to_value());
    }
}

#[test]
fn what_is_too_long_for_a_rule_gives_way_to_a_folder_above() {
    let (deep, many) = ("a/".repeat(70), ["*.py"; 300]);
    for rule in
        [confined(paths("protect-path", &["b/c"]), &deep, &[]), confined(read_only(), "a", &many)]
    {
        assert!(Rule::parse(&rule.to_value()).is_ok());
        assert_verdicts(&rule, &NoDisk, &[&format!("sed -i s/a/b/ {deep}b/c")], &["rm b/c"]);
    }
}
