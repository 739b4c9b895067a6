//! The layout of a report. Each row is escaped whole, so no text in it can pose as another row.

use crate::terminal::line;
use crate::wit::commands::Problem;
use intent_review_words::tr;

#[derive(Default)]
pub(super) struct Page(Vec<String>);

impl Page {
    pub fn row(&mut self, depth: usize, text: impl AsRef<str>) {
        self.0.push("  ".repeat(depth) + &line(text.as_ref()));
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        if !self.0.is_empty() {
            self.0.push(String::new());
        }
        self.row(0, text);
    }

    /// Shows the items under the heading, or nothing if there are none.
    pub fn section<T>(
        &mut self,
        heading: &str,
        items: impl IntoIterator<Item = T>,
        show: fn(&mut Self, usize, T),
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_some() {
            self.heading(heading);
            items.for_each(|item| show(self, 1, item));
        }
    }

    pub fn problem(&mut self, depth: usize, problem: &Problem) {
        self.row(depth, &problem.cause);
        self.row(depth + 1, tr!("hint: {}", problem.hint));
    }

    pub fn or(&mut self, nothing: &str) {
        if self.0.is_empty() {
            self.row(0, nothing);
        }
    }

    pub fn finish(self) -> String {
        self.0.join("\n")
    }
}
