//! The model-labelled calls in `tests/cases`, each with a rule and the right verdict.

use crate::support::{MemoryDisk, ROOT, rule, site, verdict};
use intent_review_rules::{Action, Call, Disk, NoDisk};
use serde_json::Value;
use std::fs;
use std::path::Path;

fn action<'a>(tool: &str, input: &'a Value, raw: &'a str) -> Action<'a> {
    let text = |key: &str| input[key].as_str().unwrap_or_default();
    match tool {
        "Bash" | "PowerShell" => Action::Shell(text("command")),
        "apply_patch" => Action::Patch(text("command")),
        "Read" => Action::Read(text("file_path")),
        "Grep" => Action::Search { path: text("path"), glob: input["glob"].as_str() },
        "Write" => Action::Write { path: text("file_path"), text: text("content") },
        "Edit" => Action::Edit {
            path: text("file_path"),
            replacements: vec![(text("old_string"), text("new_string"))],
        },
        _ => Action::Other(raw),
    }
}

fn assert_every_case_holds(disk: &dyn Disk) -> Result<(), Box<dyn std::error::Error>> {
    let (mut total, mut wrong) = (0, Vec::new());
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"))? {
        for line in fs::read_to_string(file?.path())?.lines() {
            let case: Value = serde_json::from_str(line)?;
            let (rule, raw) = (rule(case["rule"].clone()), case["input"].to_string());
            let tool = case["tool"].as_str().unwrap_or_default();
            let breach = verdict(
                &rule,
                &site(disk),
                &Call { tool, cwd: ROOT, action: action(tool, &case["input"], &raw) },
            );
            if case["expect"] != breach.as_ref().map_or("pass", |_| rule.severity().as_str()) {
                wrong.push(format!(
                    "want {} under {}: {raw} {:?}",
                    case["expect"],
                    case["rule"],
                    breach.map(|breach| breach.what.to_string())
                ));
            }
            total += 1;
        }
    }
    assert!(
        total > 0 && wrong.is_empty(),
        "{} of {total} are wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    Ok(())
}

#[test]
fn every_case_holds_when_the_disk_answers_nothing() {
    assert_every_case_holds(&NoDisk).unwrap();
}

#[test]
fn every_case_holds_when_the_project_is_not_on_disk() {
    assert_every_case_holds(&MemoryDisk::default()).unwrap();
}
