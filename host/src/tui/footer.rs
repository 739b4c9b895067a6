//! The fixed part at the bottom of the screen. It shows the response being written, the result of
//! the last key, and the keys that work now.

use super::app::{App, Draft, Item};
use super::keys::Verb;
use super::view::{ACCENT, BAD, BAR, FAINT, GOOD, PLAIN};
use super::wrap::{Page, clip, field};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

const PROMPT: &str = " > ";

pub(super) struct Footer {
    pub lines: Vec<Line<'static>>,
    /// The cursor's column and row. An input method draws the syllable that is being composed
    /// there.
    pub cursor: Option<(usize, usize)>,
}

pub(super) fn lay_out(app: &App, width: u16, screen_height: u16) -> Footer {
    let mut page = Page::new(width);
    page.lines.push(Line::default());
    let most_rows = usize::from(screen_height / 4).max(1);
    let cursor = app.draft.as_ref().and_then(|draft| compose(&mut page, draft, most_rows));
    let is_late = app.draft.as_ref().is_some_and(|draft| !app.is_open(&draft.item));
    match &app.notice {
        _ if is_late => page.add(" ", "This was closed meanwhile, so nothing will be sent.", BAD),
        Some(Ok(text)) => page.add(" ", text, GOOD),
        Some(Err(problem)) => {
            page.add(" ", &problem.cause, BAD);
            page.add(Span::styled(" hint: ", FAINT), &problem.hint, PLAIN);
        }
        None => {}
    }
    let keys = match &app.draft {
        Some(_) if is_late => vec![key("Esc", "back")],
        Some(Draft { verb: Verb::Approve, .. }) => {
            vec![key("Enter", "approve"), key("Esc", "back")]
        }
        Some(Draft { verb: Verb::Dismiss, .. }) => {
            vec![key("Enter", "dismiss"), key("Esc", "back")]
        }
        Some(_) => {
            vec![key("Enter", "send now"), key("Tab", "save for next prompt"), key("Esc", "back")]
        }
        None => list_keys(app),
    };
    flow(&mut page, keys);
    Footer { lines: page.lines, cursor }
}

/// Returns the cursor, if there is text to type.
fn compose(page: &mut Page, draft: &Draft, most_rows: usize) -> Option<(usize, usize)> {
    let (heading, detail) = match (&draft.item, draft.verb) {
        (Item::Call { approval, .. }, Verb::Dismiss) => {
            (format!("Dismiss {}? It stays denied.", approval.id), Some(approval.call.clone()))
        }
        (Item::Call { approval, .. }, _) => {
            (format!("Let {} run once?", approval.id), Some(approval.call.clone()))
        }
        (Item::Task(task), verb) => {
            let (doing, detail) = match verb {
                Verb::Answer => ("Answer to", None),
                Verb::Decline => ("Reason for declining", None),
                Verb::Choose(number) => {
                    let option = task.options.iter().zip(1..).find(|(_, each)| *each == number);
                    ("Choice for", option.map(|(option, _)| format!("Option {number}: {option}")))
                }
                Verb::Done | Verb::Approve | Verb::Dismiss => ("Response to", Some("Done.".into())),
            };
            (format!("{doing} #{}: {}", task.number, task.title), detail)
        }
    };
    let heading = clip(&format!(" {heading}"), page.width);
    let padding = " ".repeat(page.width.saturating_sub(heading.width()));
    page.lines.push(Line::styled(heading + &padding, BAR));
    if let Some(detail) = detail {
        page.add(Span::styled(PROMPT, ACCENT), &detail, PLAIN);
        return None;
    }

    // One cell is kept free for the right half of a Hangul syllable that is being composed.
    let (rows, (column, row)) = field(&draft.editor, page.width.saturating_sub(PROMPT.len() + 1));
    let first = (row + 1).saturating_sub(most_rows);
    let cursor = (PROMPT.len() + column, page.lines.len() + row - first);
    for (index, text) in rows.into_iter().enumerate().skip(first).take(most_rows) {
        let lead = if index == 0 { PROMPT } else { "   " };
        page.lines.push(Line::from(vec![Span::styled(lead, ACCENT), text.into()]));
    }
    Some(cursor)
}

fn list_keys(app: &App) -> Vec<Line<'static>> {
    let mut keys = match &app.selected {
        Some(Item::Task(task)) => {
            let first = match task.options.len() {
                0 => key("d", "done"),
                options => key(&format!("1-{options}"), "choose"),
            };
            vec![first, key("r", "answer"), key("x", "decline")]
        }
        Some(Item::Call { .. }) => vec![key("a", "approve once"), key("x", "dismiss")],
        None => Vec::new(),
    };
    let verb = if app.selected.is_none() && !app.items().is_empty() { "select" } else { "move" };
    keys.extend([key("Up/Down", verb), key("q", "quit")]);
    keys
}

fn key(name: &str, meaning: &str) -> Line<'static> {
    Line::from(vec![Span::styled(format!(" {name} "), ACCENT), format!("{meaning} ").into()])
}

/// Puts as many keys on a row as fit.
fn flow(page: &mut Page, keys: Vec<Line<'static>>) {
    let mut row = Line::default();
    for key in keys {
        if row.width() > 0 && row.width() + key.width() > page.width {
            page.lines.push(std::mem::take(&mut row));
        }
        row.extend(key);
    }
    page.lines.push(row);
}
