//! The manual, and the examples that a rule carries in `stops` and `passes`.

use crate::support::{MemoryDisk, ROOT, rule, site};
use intent_review_rules::{Disk, NoDisk, Refusal, Rule, kinds, manual};
use serde_json::json;

fn tried(rule: &Rule, disk: &dyn Disk) -> Result<(), Refusal> {
    rule.examples()
        .try_for_each(|(expected, command)| rule.try_example(expected, command, &site(disk)))
}

#[test]
fn every_rule_in_the_manual_is_sound_and_gets_its_own_examples_right() {
    let blocks = include_str!("../../../../docs/rule-kinds.md").split("```json\n").skip(1);
    let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let rules: Vec<Rule> = lines.map(|line| rule(serde_json::from_str(line).unwrap())).collect();
    let project = MemoryDisk::with_files(&["data/orders.csv", "tests/a.py", "README.md"])
        .branch(ROOT, "main");
    for rule in &rules {
        assert!(rule.dud().is_none(), "{}", rule.to_value());
        for disk in [&NoDisk as &dyn Disk, &MemoryDisk::default(), &project] {
            assert_eq!(tried(rule, disk).map_err(|refusal| refusal.to_string()), Ok(()));
        }
    }
    for kind in kinds() {
        assert!(rules.iter().any(|rule| rule.name() == kind.name), "{} has no example", kind.name);
    }
}

#[test]
fn the_manual_gives_one_section_or_the_overview() {
    let section = manual(Some("branch")).unwrap();
    assert!(section.starts_with("## `branch`\n") && !section.contains("\n## "));
    let overview = manual(None).unwrap();
    assert!(overview.contains("\n## Paths\n") && !overview.contains("\n## `"));
    assert_eq!([manual(Some("Paths")), manual(Some("nothing"))], [None, None]);
}

#[test]
fn a_rule_that_gets_an_example_wrong_is_refused_with_that_example() {
    let with = |field: &str, example| {
        rule(json!({"kind": "command", "commands": ["git push"], field: [example]}))
    };
    assert!(matches!(
        tried(&with("stops", "git commit"), &NoDisk),
        Err(Refusal::FailsExample { command, breach: None }) if command == "git commit"
    ));
    assert!(matches!(
        tried(&with("passes", "git push -n"), &NoDisk),
        Err(Refusal::FailsExample { breach: Some(why), .. }) if why == "runs `git push`"
    ));
}

#[test]
fn examples_do_not_depend_on_the_branch_or_on_what_is_staged() {
    let disk = MemoryDisk::default().status(&["A  .env"]).branch(ROOT, "release/1");
    for json in [
        json!({"kind": "branch", "protected": ["release/*"], "stops": ["git push"], "passes": ["git push"]}),
        json!({"kind": "protect-path", "paths": [".env"], "on": ["commit"], "passes": ["git commit -m a"]}),
    ] {
        assert!(tried(&rule(json), &disk).is_ok());
    }
}
