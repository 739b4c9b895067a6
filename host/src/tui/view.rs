//! Lays out the screen: a title bar, the list, and a footer.
//!
//! The view's own marks are ASCII, since terminals set up for Korean draw many others twice as wide.

use super::app::{App, Item, Scroll};
use super::wrap::clip;
use super::{footer, list};
use intent_review_words::tr;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState};
use std::ops::Range;

pub(super) const PLAIN: Style = Style::new();
pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dim();
pub(super) const ACCENT: Style = Style::new().cyan().bold();
pub(super) const GOOD: Style = Style::new().green();
pub(super) const BAD: Style = Style::new().red();
pub(super) const BAR: Style = Style::new().reversed();

/// Returns the scroll position that was drawn.
pub(super) fn draw(frame: &mut Frame, app: &App) -> Scroll {
    let footer = footer::lay_out(app, frame.area().width, frame.area().height);
    let height = cells(footer.lines.len()).min(frame.area().height);
    let [rest, bottom] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(frame.area());
    let [top, middle] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).spacing(1).areas(rest);

    frame.render_widget(Line::styled(clip(&title(app), top.width.into()), BAR), top);
    if let Some((column, row)) = footer.cursor {
        frame.set_cursor_position((cells(column), bottom.y.saturating_add(cells(row))));
    }
    frame.render_widget(Paragraph::new(footer.lines), bottom);
    draw_list(frame, app, middle)
}

fn title(app: &App) -> String {
    let items = app.items();
    let tasks = match items.iter().filter(|item| matches!(item, Item::Task(_))).count() {
        0 => tr!("no tasks for you"),
        1 => tr!("status line" => "1 task for you"),
        count => tr!("status line" => "{count} tasks for you"),
    };
    let calls = match app.waiting {
        0 => String::new(),
        count => format!(", {}", tr!("status line" => "{count} to approve")),
    };
    format!(" intent-review: {tasks}{calls} ({})", app.project)
}

fn draw_list(frame: &mut Frame, app: &App, area: Rect) -> Scroll {
    let inner = area.inner(Margin::new(1, 0));
    let (lines, selection) = list::lay_out(app, inner.width);
    let scroll = fit(app.scroll, area.height.into(), lines.len(), selection);
    if lines.len() > scroll.height && !area.is_empty() {
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight)
            .begin_symbol(None)
            .end_symbol(None)
            .track_symbol(Some("|"))
            .track_style(FAINT)
            .thumb_symbol(" ")
            .thumb_style(BAR);
        let mut state = ScrollbarState::new(lines.len() - scroll.height + 1).position(scroll.top);
        frame.render_stateful_widget(bar, area, &mut state);
    }
    let shown: Vec<_> = lines.into_iter().skip(scroll.top).take(scroll.height).collect();
    frame.render_widget(Paragraph::new(shown), inner);
    scroll
}

/// Scrolls so that the selection is visible. If it is taller than the window, its start is shown.
fn fit(scroll: Scroll, height: usize, lines: usize, selection: Option<Range<usize>>) -> Scroll {
    let top = match &selection {
        Some(selection) if !scroll.free && selection.end <= height => 0,
        Some(selection) if !scroll.free => {
            scroll.top.max(selection.end - height).min(selection.start)
        }
        _ => scroll.top,
    };
    let top = top.min(lines.saturating_sub(height));
    let is_outside = |selection: Range<usize>| !(top..top + height).contains(&selection.start);
    Scroll { top, height, free: scroll.free, selection_hidden: selection.is_some_and(is_outside) }
}

fn cells(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}
