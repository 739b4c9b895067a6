//! An audit in words.

use super::tally::{Finding, Group, Tally, shortened};
use crate::cli::page::Page;
use crate::cli::time::local;
use crate::harness::Host;
use crate::harness::transcripts::Outcome;
use intent_review_words::{count, phrase, tr};
use std::path::Path;

const SHOWN_FINDINGS: usize = 5;
const SHOWN_FILES: usize = 10;
const SHOWN_CHARACTERS: usize = 200;

pub(super) fn report(root: &Path, tally: &Tally) -> String {
    let mut page = Page::default();
    summary(&mut page, root, tally);
    let checked = || tally.groups.iter().filter(|group| group.entry.checked && tally.calls > 0);
    checked().filter(|group| group.count() > 0).for_each(|group| broken(&mut page, group));
    page.section(
        phrase!("No call was found that breaks:"),
        checked().filter(|it| it.count() == 0),
        named,
    );
    page.section(
        phrase!("Not checked:"),
        tally.groups.iter().filter(|group| !group.entry.checked),
        named,
    );
    page.section(phrase!("Skipped:"), skipped(tally), Page::row);
    page.section(phrase!("Problems:"), &tally.problems, Page::problem);
    page.finish()
}

fn summary(page: &mut Page, root: &Path, tally: &Tally) {
    let (root, since) = (root.display(), local(tally.since));
    if tally.checked().next().is_none() {
        page.row(0, tr!("{root} has no rules that past calls can be checked against."));
        page.row(0, phrase!("`intent-review adopt` makes rules from CLAUDE.md, AGENTS.md and the like. Then run this again."));
    } else if tally.transcripts.is_empty() {
        page.row(0, tr!("No transcript of {root} has been written since {since} in:"));
        tally.searched.iter().for_each(|folder| page.row(1, folder.to_string_lossy()));
        let unread = Host::ALL.iter().map(|host| host.harness());
        let unread = unread.filter(|it| it.transcripts().is_none()).map(|it| it.title());
        let unread = unread.collect::<Vec<_>>().join(", ");
        page.row(0, tr!("`--since 52w` looks further back. Sessions of {unread} are not read."));
    } else {
        let each: Vec<_> =
            tally.transcripts.iter().map(|(title, n)| tr!("audit" => "{n} of {title}")).collect();
        let calls = count!(tally.calls, "call");
        let files = count!(tally.transcripts.values().sum::<usize>(), "transcript");
        page.row(0, tr!("Checked {calls} since {since}, in {files} ({}).", each.join(", ")));
        if tally.calls > 0 {
            page.row(0, tr!("Today's rules object to {} of them.", tally.flagged));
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
    let shares = [
        (group.ran > 0).then(|| tr!("audit" => "{} ran", group.ran)),
        (group.did_not_run > 0).then(|| tr!("audit" => "{} did not run", group.did_not_run)),
        (group.unknown > 0).then(|| tr!("audit" => "{} may have run", group.unknown)),
    ];
    let shares = shares.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let calls = count!(group.count(), "call");
    let verdict = match rule.effect.as_str() {
        "warn" => tr!("Would have warned about {calls}: {shares}."),
        "ask" => tr!("Would have asked you about {calls}: {shares}."),
        _ => tr!("Would have stopped {calls}: {shares}."),
    };
    page.row(1, format!("{verdict} {}", tr!("The rule is against {}.", rule.covers)));
    entry.limit.iter().for_each(|limit| page.row(1, limit));
    group.latest.iter().take(SHOWN_FINDINGS).for_each(|one| finding(page, one));
    if let earlier @ 1.. = group.count().saturating_sub(SHOWN_FINDINGS) {
        page.row(1, tr!("… and {earlier} earlier. `--json` lists more."));
    }
}

fn finding(page: &mut Page, Finding { source, tool, input, deed, .. }: &Finding) {
    let fate = match source.outcome {
        Outcome::Succeeded => phrase!("audit" => "ran"),
        Outcome::Failed => phrase!("audit" => "ran, and failed"),
        Outcome::StoppedByUs => phrase!("audit" => "was stopped by intent-review"),
        Outcome::Refused => phrase!("audit" => "was refused"),
        Outcome::Unknown => phrase!("audit" => "has no recorded result"),
    };
    let (time, harness) = (local(source.at), source.host.harness().title());
    page.row(1, format!("{time}  {harness}  {}  {fate}", source.session));
    page.row(2, format!("{tool}: {}", shortened(input, SHOWN_CHARACTERS)));
    page.row(2, deed);
}

fn skipped(tally: &Tally) -> Vec<String> {
    let lines: fn(usize) -> String = |number| count!(number, "line");
    let calls: fn(usize) -> String = |number| count!(number, "call");
    let kinds = [
        (tally.damaged_lines, lines, phrase!("damaged or cut off")),
        (tally.long_lines, lines, phrase!("too large to read")),
        (tally.unjudged, calls, phrase!("too large to judge")),
        (
            tally.unrecorded,
            calls,
            phrase!("stopped by a hook inside a Codex script, and not recorded"),
        ),
    ];
    let kinds = kinds.into_iter().filter(|(number, ..)| *number > 0);
    let mut rows: Vec<_> =
        kinds.map(|(number, things, why)| format!("{}: {why}", things(number))).collect();
    let files = tally.unreadable.iter().take(SHOWN_FILES);
    rows.extend(files.map(|(path, cause)| tr!("{} cannot be read: {cause}", path.display())));
    if let more @ 1.. = tally.unreadable_count.saturating_sub(SHOWN_FILES) {
        rows.push(tr!("… and {more} more that cannot be read"));
    }
    rows
}
