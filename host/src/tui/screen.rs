//! Takes over the terminal, and gives it back however the program ends.

use crate::sys::signals::before_termination;
use ratatui::DefaultTerminal;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use std::io;

pub(super) struct Screen {
    pub terminal: DefaultTerminal,
    _restorer: Restorer,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        before_termination(|| {
            // Keeping stdout locked stops the main thread from drawing again.
            let stdout = io::stdout().lock();
            restore();
            stdout
        })?;
        let restorer = Restorer;
        // This also sets a panic hook, so that a panic's message is not lost with the screen.
        let terminal = ratatui::try_init()?;
        execute!(io::stdout(), EnableBracketedPaste)?;
        Ok(Self { terminal, _restorer: restorer })
    }
}

struct Restorer;

impl Drop for Restorer {
    fn drop(&mut self) {
        restore();
    }
}

/// Failures are ignored, because there is then no terminal to report them on.
fn restore() {
    let _ = ratatui::try_restore();
    let _ = execute!(io::stdout(), DisableBracketedPaste, Show);
}
