//! What a key means in the list.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
    Quit,
    Begin(Verb),
}

/// What the user can do about a task or a waiting call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Done,
    /// Counted from 1.
    Choose(u32),
    Answer,
    Decline,
    Approve,
    Dismiss,
}

impl Verb {
    pub fn takes_text(self) -> bool {
        matches!(self, Self::Answer | Self::Decline)
    }
}

/// Each letter is paired with what its key types on the standard Korean (two-set) keyboard, so the
/// keys work in either input mode.
pub(super) fn action(key: &KeyEvent) -> Option<Action> {
    if is_chord(key) {
        return None;
    }
    Some(match key.code {
        KeyCode::Up | KeyCode::BackTab => Action::Up,
        KeyCode::Down | KeyCode::Tab => Action::Down,
        KeyCode::PageUp => Action::PageUp,
        KeyCode::PageDown => Action::PageDown,
        KeyCode::Home => Action::Top,
        KeyCode::End => Action::Bottom,
        KeyCode::Char(character) => match character.to_ascii_lowercase() {
            'k' | 'ㅏ' => Action::Up,
            'j' | 'ㅓ' => Action::Down,
            'q' | 'ㅂ' | 'ㅃ' => Action::Quit,
            'd' | 'ㅇ' => Action::Begin(Verb::Done),
            'r' | 'ㄱ' | 'ㄲ' => Action::Begin(Verb::Answer),
            'x' | 'ㅌ' => Action::Begin(Verb::Decline),
            'a' | 'ㅁ' => Action::Begin(Verb::Approve),
            digit @ '1'..='4' => Action::Begin(Verb::Choose(digit.to_digit(10)?)),
            _ => return None,
        },
        _ => return None,
    })
}

pub(super) fn is_chord(key: &KeyEvent) -> bool {
    key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT)
}

pub(super) fn is_interrupt(key: &KeyEvent) -> bool {
    key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL
}
