//! `intent-review changes` shows what was found changed against a rule.

use super::args::View;
use super::context::Context;
use super::output::{print, print_json};
use super::time::{iso, relative};
use crate::sys::fs::read_file;
use crate::terminal::line;
use crate::tree::{LARGEST_FILE, Tree, is_binary};
use crate::wit::changes::{Breach, ChangedFile};
use anyhow::Result;
use intent_review_tree::name;
use serde_json::{Value, json};
use similar::TextDiff;
use std::time::Duration;

/// After this long, a diff is finished in a rougher way.
const DIFF_TIME: Duration = Duration::from_secs(2);

pub(super) fn show(view: View, wants_diff: bool) -> Result<()> {
    let context = Context::session(view.session.name)?;
    if !view.json {
        return print(&text(&context, wants_diff)?);
    }
    let diff = |file: &ChangedFile| wants_diff.then(|| diff(context.tree(), file));
    let (open, others) = open_and_others(&context)?;
    let each =
        |breaches: &[Breach]| breaches.iter().map(|it| as_json(it, &diff)).collect::<Value>();
    print_json(&json!({"breaches": each(&open), "unattributed": each(&others)}))
}

fn open_and_others(context: &Context) -> Result<(Vec<Breach>, Vec<Breach>)> {
    Ok(context.breaches()?.into_iter().partition(|it| it.author == "agent"))
}

pub(super) fn text(context: &Context, wants_diff: bool) -> Result<String> {
    let diff = |file: &ChangedFile| wants_diff.then(|| diff(context.tree(), file));
    let (open, others) = open_and_others(context)?;
    let current = context.status()?.sessions;
    let shown = |breach: &Breach| {
        let session = match current.iter().find(|session| session.id == breach.session) {
            Some(_) if current.len() == 1 => String::new(),
            Some(session) => format!("\n  In session {}.", session.tag),
            None => format!("\n  In session {}, which has ended.", line(&breach.session)),
        };
        as_text(breach, &diff) + &session
    };
    let mut parts: Vec<String> = open.iter().map(shown).collect();
    parts.push(match open.iter().flat_map(|breach| &breach.files).any(|file| file.restorable) {
        true => "`intent-review restore --all` undoes these, and `intent-review accept [PATH]...` keeps them.".into(),
        false if open.is_empty() => "No breach is open.".into(),
        false => "These cannot be undone for you. `intent-review accept` closes them.".into(),
    });
    if !others.is_empty() {
        parts.extend(others.iter().map(shown));
        parts.push(
            "These may not be the agent's, so `restore --all` leaves them. `intent-review restore PATH` undoes one, \
             and `intent-review accept [PATH]...` keeps it."
                .into(),
        );
    }
    Ok(parts.join("\n\n"))
}

type Differ<'a> = &'a dyn Fn(&ChangedFile) -> Option<String>;

fn as_text(breach: &Breach, diff: Differ) -> String {
    let during = match (breach.author.as_str(), &breach.call) {
        ("agent", Some(call)) => format!("during `{}`", line(call)),
        ("agent", None) => "while one of the agent's calls was running".into(),
        ("other-session", _) => "during a call of another session".into(),
        _ => "with no known author".into(),
    };
    let mut lines = vec![
        format!("{}: {}", breach.constraint, line(&breach.text)),
        format!("  Found {}, {during}:", relative(breach.at)),
    ];
    lines.extend(breach.git.iter().map(|command| format!("    ran      {}", line(command))));
    for file in &breach.files {
        let (verb, detail) = match &file.detail {
            Some(detail) => ("changed", format!(" (adds \"{}\")", line(detail))),
            None => (file.change.as_str(), String::new()),
        };
        let copy = if file.restorable { "" } else { " (there is no copy of it)" };
        lines.push(format!("    {verb:8} {}{detail}{copy}", line(&shown(&file.path))));
        lines.extend(diff(file).map(|diff| diff.trim_end_matches('\n').to_owned()));
    }
    lines.join("\n")
}

fn as_json(breach: &Breach, diff: Differ) -> Value {
    let file = |file: &ChangedFile| {
        let ChangedFile { path, change, detail, restorable, .. } = file;
        json!({"path": shown(path), "change": change, "detail": detail, "restorable": restorable, "diff": diff(file)})
    };
    json!({
        "session": breach.session,
        "constraint": breach.constraint,
        "text": breach.text,
        "author": breach.author,
        "call": breach.call,
        "at": iso(breach.at),
        "files": breach.files.iter().map(file).collect::<Value>(),
        "git": breach.git,
    })
}

/// A byte that is not UTF-8 is spelt out, as in `caf\xe9`.
fn shown(path: &str) -> String {
    let spelt =
        |c: char| name::byte_of(c).map_or_else(|| c.to_string(), |byte| format!("\\x{byte:02x}"));
    path.chars().map(spelt).collect()
}

fn diff(tree: Tree, file: &ChangedFile) -> String {
    let place = tree.locate(&file.path);
    if place.is_symlink() || place.is_dir() {
        return "(it is now a symlink or a folder)\n".into();
    }
    let before =
        file.earlier.as_ref().map_or(Ok(Vec::new()), |name| tree.earlier(&file.path, name));
    let after = if place.exists() {
        read_file(&place, LARGEST_FILE).map(|it| it.0)
    } else {
        Ok(Vec::new())
    };
    let (before, after) = match (before, after) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(cause), _) => return format!("(the earlier version cannot be read: {cause})\n"),
        (_, Err(cause)) => return format!("(the file cannot be read: {cause})\n"),
    };
    if before == after {
        return "(the contents are the same)\n".into();
    }
    if is_binary(&before) || is_binary(&after) {
        return "(it is a binary file)\n".into();
    }
    let (before, after) = (String::from_utf8_lossy(&before), String::from_utf8_lossy(&after));
    let path = line(&shown(&file.path));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
