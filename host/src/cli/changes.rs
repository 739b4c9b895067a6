//! `intent-review changes` shows what was found changed against a rule.

use super::args::View;
use super::context::Context;
use super::output::{print, print_json};
use super::time::{iso, relative};
use crate::sys::fs::read_file;
use crate::terminal::{line, padded};
use crate::terms;
use crate::tree::{LARGEST_FILE, Tree, is_binary};
use crate::wit::changes::{Breach, ChangedFile};
use anyhow::Result;
use intent_review_tree::name;
use intent_review_words::{phrase, tr};
use serde_json::{Value, json};
use similar::TextDiff;
use std::time::Duration;

/// After this long, a diff is finished in a rougher way.
const DIFF_TIME: Duration = Duration::from_secs(2);
const VERB_CELLS: usize = 8;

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
            Some(_) if current.len() == 1 => return as_text(breach, &diff),
            Some(session) => tr!("In session {}.", session.tag),
            None => tr!("In session {}, which has ended.", line(&breach.session)),
        };
        format!("{}\n  {session}", as_text(breach, &diff))
    };
    let mut parts: Vec<String> = open.iter().map(shown).collect();
    parts.push(match open.iter().flat_map(|breach| &breach.files).any(|file| file.restorable) {
        true => tr!("`intent-review restore --all` undoes these, and `intent-review accept [PATH]...` keeps them."),
        false if open.is_empty() => tr!("No breach is open."),
        false => tr!("These cannot be undone for you. `intent-review accept` closes them."),
    });
    if !others.is_empty() {
        parts.extend(others.iter().map(shown));
        parts.push(
            tr!("These may not be the agent's, so `restore --all` leaves them. `intent-review restore PATH` undoes one, \
             and `intent-review accept [PATH]...` keeps it."),
        );
    }
    Ok(parts.join("\n\n"))
}

type Differ<'a> = &'a dyn Fn(&ChangedFile) -> Option<String>;

fn as_text(breach: &Breach, diff: Differ) -> String {
    let when = relative(breach.at);
    let found = match (breach.author.as_str(), &breach.call) {
        ("agent", Some(call)) => tr!("Found {when}, during `{}`:", line(call)),
        ("agent", None) => tr!("Found {when}, while one of the agent's calls was running:"),
        ("other-session", _) => tr!("Found {when}, during a call of another session:"),
        _ => tr!("Found {when}, with no known author:"),
    };
    let mut lines =
        vec![format!("{}: {}", breach.constraint, line(&breach.text)), format!("  {found}")];
    let row = |verb, object: &str| format!("    {} {}", padded(verb, VERB_CELLS), line(object));
    lines.extend(breach.git.iter().map(|command| row(phrase!("change" => "ran"), command)));
    for file in &breach.files {
        let mut words = vec![shown(&file.path)];
        words.extend(file.detail.as_ref().map(|detail| tr!("(adds \"{}\")", detail)));
        words.extend((!file.restorable).then(|| tr!("(there is no copy of it)")));
        let change = if file.detail.is_some() { "changed" } else { &file.change };
        lines.push(row(terms::change(change), &words.join(" ")));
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
        return tr!("(it is now a symlink or a folder)") + "\n";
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
        (Err(cause), _) => return tr!("(the earlier version cannot be read: {cause})") + "\n",
        (_, Err(cause)) => return tr!("(the file cannot be read: {cause})") + "\n",
    };
    if before == after {
        return tr!("(the contents are the same)") + "\n";
    }
    if is_binary(&before) || is_binary(&after) {
        return tr!("(it is a binary file)") + "\n";
    }
    let (before, after) = (String::from_utf8_lossy(&before), String::from_utf8_lossy(&after));
    let path = line(&shown(&file.path));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
}
