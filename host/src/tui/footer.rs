//! The fixed part at the bottom of the screen. It shows the response being written, the result of
//! the last key, and the keys that work now.

use super::app::{App, Draft, Item};
use super::keys::Verb;
use super::view::{ACCENT, BAD, BAR, FAINT, GOOD, PLAIN};
use super::wrap::{Page, clip, field};
use crate::terminal::padded;
use crate::wit::commands::Task;
use intent_review_words::{phrase, tr};
use ratatui::text::{Line, Span};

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
        _ if is_late => {
            page.add(" ", phrase!("This was closed meanwhile, so nothing will be sent."), BAD)
        }
        Some(Ok(text)) => page.add(" ", text, GOOD),
        Some(Err(problem)) => {
            page.add(" ", &problem.cause, BAD);
            page.add(Span::styled(format!(" {} ", phrase!("hint:")), FAINT), &problem.hint, PLAIN);
        }
        None => {}
    }
    let keys = match &app.draft {
        Some(_) if is_late => vec![key("Esc", phrase!("key" => "back"))],
        Some(Draft { verb: Verb::Approve, .. }) => {
            vec![key("Enter", phrase!("key" => "approve")), key("Esc", phrase!("key" => "back"))]
        }
        Some(Draft { verb: Verb::Dismiss, .. }) => {
            vec![key("Enter", phrase!("key" => "dismiss")), key("Esc", phrase!("key" => "back"))]
        }
        Some(_) => {
            vec![
                key("Enter", phrase!("key" => "send now")),
                key("Tab", phrase!("key" => "save for next prompt")),
                key("Esc", phrase!("key" => "back")),
            ]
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
            (tr!("Dismiss {}? It stays denied.", approval.id), Some(approval.call.clone()))
        }
        (Item::Call { approval, .. }, _) => {
            (tr!("Let {} run once?", approval.id), Some(approval.call.clone()))
        }
        (Item::Task(Task { number, title, options, .. }), verb) => match verb {
            Verb::Answer => (tr!("Answer to #{number}: {title}"), None),
            Verb::Decline => (tr!("Reason for declining #{number}: {title}"), None),
            Verb::Choose(chosen) => {
                let option = options.iter().zip(1..).find(|(_, each)| *each == chosen);
                let detail = option.map(|(option, _)| tr!("draft" => "Option {chosen}: {option}"));
                (tr!("Choice for #{number}: {title}"), detail)
            }
            Verb::Done | Verb::Approve | Verb::Dismiss => {
                (tr!("Response to #{number}: {title}"), Some(tr!("draft" => "Done.")))
            }
        },
    };
    let heading = clip(&format!(" {heading}"), page.width);
    page.lines.push(Line::styled(padded(&heading, page.width), BAR));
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
                0 => key("d", phrase!("key" => "done")),
                options => key(&format!("1-{options}"), phrase!("key" => "choose")),
            };
            vec![first, key("r", phrase!("key" => "answer")), key("x", phrase!("key" => "decline"))]
        }
        Some(Item::Call { .. }) => {
            vec![key("a", phrase!("key" => "approve once")), key("x", phrase!("key" => "dismiss"))]
        }
        None => Vec::new(),
    };
    let verb = if app.selected.is_none() && !app.items().is_empty() {
        phrase!("key" => "select")
    } else {
        phrase!("key" => "move")
    };
    keys.extend([key(phrase!("key" => "Up/Down"), verb), key("q", phrase!("key" => "quit"))]);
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
