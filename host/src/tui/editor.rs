//! The text of an answer as it is typed. It is edited by whole characters, as a reader counts them.

use super::keys::is_chord;
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Editor {
    /// The text before the cursor.
    pub before: String,
    pub after: String,
}

impl Editor {
    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    /// Terminals paste a line break as a carriage return.
    pub fn paste(&mut self, text: &str) {
        self.before += &text.replace("\r\n", "\n").replace('\r', "\n");
    }

    pub fn press(&mut self, key: &KeyEvent) {
        let control = key.modifiers == KeyModifiers::CONTROL;
        match (key.code, control) {
            (KeyCode::Char(character), _) if !is_chord(key) => self.before.push(character),
            (KeyCode::Char('j'), true) => self.before.push('\n'),
            (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => drop(self.take_before()),
            (KeyCode::Delete, _) => drop(self.take_after()),
            (KeyCode::Left, _) => {
                let passed = self.take_before();
                self.after.insert_str(0, &passed);
            }
            (KeyCode::Right, _) => {
                let passed = self.take_after();
                self.before += &passed;
            }
            (KeyCode::Home, _) | (KeyCode::Char('a'), true) => {
                *self = Self { before: String::new(), after: self.text() }
            }
            (KeyCode::End, _) | (KeyCode::Char('e'), true) => {
                *self = Self { before: self.text(), after: String::new() }
            }
            (KeyCode::Char('u'), true) => *self = Self::default(),
            (KeyCode::Char('w'), true) => {
                let kept = self.before.trim_end().trim_end_matches(|c: char| !c.is_whitespace());
                self.before.truncate(kept.len());
            }
            _ => {}
        }
    }

    fn take_before(&mut self) -> String {
        let start = self.before.grapheme_indices(true).next_back().map_or(0, |(start, _)| start);
        self.before.split_off(start)
    }

    fn take_after(&mut self) -> String {
        let end = self.after.graphemes(true).next().map_or(0, str::len);
        self.after.drain(..end).collect()
    }
}
