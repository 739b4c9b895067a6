//! The model-labelled calls, each with a rule and the right verdict. Those in `tests/cases` need no files, and those in
//! `tests/project` run in the project that `files.json` describes.

use crate::support::{MemoryDisk, ROOT, rule, site, verdict};
use intent_review_rules::{Action, Call, Disk, NoDisk, Site};
use serde_json::Value;
use std::collections::BTreeMap;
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

fn assert_every_case_holds(
    folder: &str,
    disk: &dyn Disk,
) -> Result<(), Box<dyn std::error::Error>> {
    let (mut total, mut wrong) = (0, Vec::new());
    let scratch = ["plans", "agent-memory"].map(|name| format!("/home/dev/.claude/{name}"));
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder))? {
        let file = file?.path();
        for line in fs::read_to_string(&file)?.lines().filter(|_| !file.ends_with("files.json")) {
            let case: Value = serde_json::from_str(line)?;
            // The host turns a type into globs, so its own tests have these.
            if case["input"]["type"].is_string() {
                continue;
            }
            let (rule, raw) = (rule(case["rule"].clone()), case["input"].to_string());
            let tool = case["tool"].as_str().unwrap_or_default();
            let breach = verdict(
                &rule,
                &Site { scratch: &scratch, ..site(disk) },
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
    assert_every_case_holds("tests/cases", &NoDisk).unwrap();
}

#[test]
fn every_case_holds_when_the_project_is_not_on_disk() {
    assert_every_case_holds("tests/cases", &MemoryDisk::default()).unwrap();
}

#[test]
fn every_case_holds_in_the_sample_project() {
    assert_every_case_holds("tests/project", &sample_project()).unwrap();
}

/// The host's tests run these cases on the real disk, which on a Mac ignores case.
#[test]
fn every_case_holds_on_a_disk_that_ignores_case() {
    assert_every_case_holds("tests/cases", &MemoryDisk::default().caseless("/")).unwrap();
    assert_every_case_holds("tests/project", &sample_project().caseless("/")).unwrap();
}

#[allow(clippy::unwrap_used)]
fn sample_project() -> MemoryDisk {
    let files: BTreeMap<String, String> =
        serde_json::from_str(include_str!("../project/files.json")).unwrap();
    let disk = files.iter().fold(MemoryDisk::default(), |disk, (path, text)| disk.file(path, text));
    disk.branch(ROOT, "main").status(&[])
}
