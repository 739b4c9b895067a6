//! An audit as JSON.

use super::lines::LONGEST_LINE;
use super::tally::{Finding, Group, KEPT_CHARACTERS, KEPT_FILES, KEPT_FINDINGS, Tally};
use crate::cli::time::iso;
use crate::harness::transcripts::Outcome;
use crate::path::to_text;
use serde_json::{Value, json};
use std::path::Path;

pub(super) fn report(root: &Path, tally: &Tally) -> Value {
    let groups = |checked| tally.groups.iter().filter(move |group| group.entry.checked == checked);
    let problems = tally.problems.iter().map(|it| json!({"cause": it.cause, "hint": it.hint}));
    let unreadable = tally.unreadable.iter();
    let unreadable = unreadable.map(|(path, cause)| json!({"path": to_text(path), "cause": cause}));
    json!({
        "project": to_text(root),
        "since": iso(tally.since),
        "searched": Value::from_iter(tally.searched.iter().map(|folder| to_text(folder))),
        "transcripts": tally.transcripts.values().sum::<usize>(),
        "calls": tally.calls,
        "calls_with_findings": tally.flagged,
        "rules": Value::from_iter(groups(true).map(group)),
        "not_checked": Value::from_iter(groups(false).map(group)),
        "skipped": {
            "damaged_lines": tally.damaged_lines,
            "long_lines": tally.long_lines,
            "large_calls": tally.unjudged,
            "unrecorded_calls": tally.unrecorded,
            "unreadable_files": tally.unreadable_count,
        },
        "unreadable": Value::from_iter(unreadable),
        "problems": Value::from_iter(problems),
        "caps": {
            "findings_per_rule": KEPT_FINDINGS,
            "input_characters": KEPT_CHARACTERS,
            "unreadable": KEPT_FILES,
            "line_bytes": LONGEST_LINE,
        },
    })
}

fn group(group: &Group) -> Value {
    let (entry, rule) = (&group.entry, group.entry.rule.as_ref());
    let mut value = json!({
        "constraint": entry.id,
        "text": entry.text,
        "rule": rule.and_then(|rule| serde_json::from_str::<Value>(&rule.json).ok()),
        "covers": rule.map(|rule| &rule.covers),
        "limit": entry.limit,
    });
    if entry.checked {
        value["count"] = group.count().into();
        value["ran"] = group.ran.into();
        value["did_not_run"] = group.did_not_run.into();
        value["findings"] = group.latest.iter().map(finding).collect();
        value["omitted"] = (group.count() - group.latest.len()).into();
    }
    value
}

fn finding(Finding { source, tool, cwd, input, deed }: &Finding) -> Value {
    let outcome = match source.outcome {
        Outcome::Succeeded => "ran",
        Outcome::Failed => "failed",
        Outcome::StoppedByUs => "stopped",
        Outcome::Refused => "refused",
        Outcome::Unknown => "unknown",
    };
    json!({
        "time": iso(source.at),
        "harness": source.host.name(),
        "session": source.session,
        "tool": tool,
        "cwd": cwd,
        "input": input,
        "deed": deed,
        "outcome": outcome,
    })
}
