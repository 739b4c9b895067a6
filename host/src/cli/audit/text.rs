//! An audit in words.

use super::tally::{Finding, Group, Tally, shortened};
use crate::cli::page::Page;
use crate::cli::time::local;
use crate::harness::transcripts::Outcome;
use std::path::Path;

const SHOWN_FINDINGS: usize = 5;
const SHOWN_FILES: usize = 10;
const SHOWN_CHARACTERS: usize = 200;

pub(super) fn report(root: &Path, tally: &Tally) -> String {
    let mut page = Page::default();
    summary(&mut page, root, tally);
    let checked = || tally.groups.iter().filter(|group| group.entry.checked && tally.calls > 0);
    checked().filter(|group| group.count() > 0).for_each(|group| broken(&mut page, group));
    page.section("No call was found that breaks:", checked().filter(|it| it.count() == 0), named);
    page.section("Not checked:", tally.groups.iter().filter(|group| !group.entry.checked), named);
    page.section("Skipped:", skipped(tally), Page::row);
    page.section("Problems:", &tally.problems, Page::problem);
    page.finish()
}

fn summary(page: &mut Page, root: &Path, tally: &Tally) {
    let (root, since) = (root.display(), local(tally.since));
    if tally.checked().next().is_none() {
        page.row(0, format!("{root} has no rules that past calls can be checked against."));
        page.row(0, "`intent-review adopt` makes rules from CLAUDE.md, AGENTS.md and the like. Then run this again.");
    } else if tally.transcripts.is_empty() {
        page.row(0, format!("No transcript of {root} has been written since {since} in:"));
        tally.searched.iter().for_each(|folder| page.row(1, folder.to_string_lossy()));
        page.row(0, "`--since 52w` looks further back. OpenCode's sessions are not read.");
    } else {
        let each: Vec<_> =
            tally.transcripts.iter().map(|(title, n)| format!("{n} of {title}")).collect();
        let (calls, files) =
            (count(tally.calls, "call"), count(tally.transcripts.values().sum(), "transcript"));
        page.row(0, format!("Checked {calls} since {since}, in {files} ({}).", each.join(", ")));
        if tally.calls > 0 {
            page.row(0, format!("Today's rules object to {} of them.", tally.flagged));
        }
    }
}

fn named(page: &mut Page, depth: usize, group: &Group) {
    let entry = &group.entry;
    let covers = entry.rule.as_ref().map(|rule| format!(" ({})", rule.covers)).unwrap_or_default();
    page.row(depth, format!("{}: {}{covers}", entry.id, shortened(&entry.text, SHOWN_CHARACTERS)));
    entry.limit.iter().for_each(|limit| page.row(depth + 1, limit));
}

fn broken(page: &mut Page, group: &Group) {
    let (entry, Some(rule)) = (&group.entry, &group.entry.rule) else { return };
    page.heading(format!("{}: {}", entry.id, shortened(&entry.text, SHOWN_CHARACTERS)));
    let verb = match rule.effect.as_str() {
        "warn" => "warned about",
        "ask" => "asked you about",
        _ => "stopped",
    };
    let shares =
        [(group.ran, "ran"), (group.did_not_run, "did not run"), (group.unknown, "may have run")];
    let shares = shares.iter().filter(|(number, _)| *number > 0);
    let shares: Vec<_> = shares.map(|(number, fate)| format!("{number} {fate}")).collect();
    let calls = count(group.count(), "call");
    page.row(
        1,
        format!(
            "Would have {verb} {calls}: {}. The rule is against {}.",
            shares.join(", "),
            rule.covers
        ),
    );
    entry.limit.iter().for_each(|limit| page.row(1, limit));
    group.latest.iter().take(SHOWN_FINDINGS).for_each(|one| finding(page, one));
    if let earlier @ 1.. = group.count().saturating_sub(SHOWN_FINDINGS) {
        page.row(1, format!("… and {earlier} earlier. `--json` lists more."));
    }
}

fn finding(page: &mut Page, Finding { source, tool, input, deed, .. }: &Finding) {
    let fate = match source.outcome {
        Outcome::Succeeded => "ran",
        Outcome::Failed => "ran, and failed",
        Outcome::StoppedByUs => "was stopped by intent-review",
        Outcome::Refused => "was refused",
        Outcome::Unknown => "has no recorded result",
    };
    let (time, harness) = (local(source.at), source.host.harness().title());
    page.row(1, format!("{time}  {harness}  {}  {fate}", source.session));
    page.row(2, format!("{tool}: {}", shortened(input, SHOWN_CHARACTERS)));
    page.row(2, deed);
}

fn skipped(tally: &Tally) -> Vec<String> {
    let kinds = [
        (tally.damaged_lines, "line", "damaged or cut off"),
        (tally.long_lines, "line", "too large to read"),
        (tally.unjudged, "call", "too large to judge"),
        (tally.unrecorded, "call", "stopped by a hook inside a Codex script, and not recorded"),
    ];
    let kinds = kinds.into_iter().filter(|(number, ..)| *number > 0);
    let mut rows: Vec<_> =
        kinds.map(|(number, noun, why)| format!("{}: {why}", count(number, noun))).collect();
    let files = tally.unreadable.iter().take(SHOWN_FILES);
    rows.extend(files.map(|(path, cause)| format!("{} cannot be read: {cause}", path.display())));
    if let more @ 1.. = tally.unreadable_count.saturating_sub(SHOWN_FILES) {
        rows.push(format!("… and {more} more that cannot be read"));
    }
    rows
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
