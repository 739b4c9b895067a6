//! Fits text to a width in terminal cells. All text that is drawn passes through here, and comes
//! out with its control characters spelt out.

use super::editor::Editor;
use crate::terminal;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Lines of one width, to which text is added.
pub(super) struct Page {
    pub lines: Vec<Line<'static>>,
    pub width: usize,
}

impl Page {
    pub fn new(width: u16) -> Self {
        Self { lines: Vec::new(), width: width.into() }
    }

    /// Adds `text` after `lead`, with its further lines under its first.
    pub fn add(&mut self, lead: impl Into<Line<'static>>, text: &str, style: Style) {
        let mut lead = lead.into();
        let indent = lead.width();
        for row in words(text, self.width.saturating_sub(indent)) {
            lead.push_span(Span::styled(row, style));
            self.lines.push(std::mem::replace(&mut lead, " ".repeat(indent).into()));
        }
    }

    /// An empty line, except at the top.
    pub fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
    }
}

/// Rows that are being filled. A character wider than a row gets one to itself.
struct Rows {
    full: Vec<String>,
    last: String,
    width: usize,
}

impl Rows {
    fn new(width: usize) -> Self {
        Self { full: Vec::new(), last: String::new(), width }
    }

    fn end_row(&mut self) {
        self.full.push(std::mem::take(&mut self.last));
    }

    fn make_room(&mut self, cells: usize) {
        if !self.last.is_empty() && self.last.width() + cells > self.width {
            self.end_row();
        }
    }

    fn fill(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_row();
            }
            for character in terminal::line(line).graphemes(true) {
                self.make_room(character.width());
                self.last += character;
            }
        }
    }

    fn finish(mut self) -> Vec<String> {
        self.end_row();
        self.full
    }
}

/// Breaks at spaces, and inside a word only when it is wider than a row.
fn words(text: &str, width: usize) -> Vec<String> {
    let rows_of = |line| {
        let mut rows = Rows::new(width);
        for word in terminal::line(line).split_inclusive(' ') {
            let bare = word.trim_end_matches(' ');
            if bare.width() <= width {
                rows.make_room(bare.width());
            }
            rows.fill(bare);
            if bare != word {
                rows.last.push(' ');
            }
        }
        rows.finish()
    };
    text.lines().flat_map(rows_of).collect()
}

/// `text` on one row, ending in dots if it is too long.
pub(super) fn clip(text: &str, width: usize) -> String {
    let whole = terminal::line(text);
    if whole.width() <= width {
        return whole;
    }
    let mut rows = Rows::new(width.saturating_sub(3));
    rows.fill(&whole);
    rows.finish().into_iter().take(1).collect::<String>() + "..."
}

/// The rows of the text being typed, with the cursor's column and row.
pub(super) fn field(editor: &Editor, width: usize) -> (Vec<String>, (usize, usize)) {
    let mut rows = Rows::new(width);
    rows.fill(&editor.before);
    let next = editor.after.graphemes(true).next().filter(|next| !next.contains(char::is_control));
    rows.make_room(next.map_or(1, UnicodeWidthStr::width));
    let cursor = (rows.last.width(), rows.full.len());
    rows.fill(&editor.after);
    (rows.finish(), cursor)
}
