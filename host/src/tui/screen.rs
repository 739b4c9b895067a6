//! Takes over the terminal, and gives it back however the program ends.

use ratatui::DefaultTerminal;
use ratatui::crossterm::cursor::Show;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::execute;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::io;

pub(super) struct Screen {
    pub terminal: DefaultTerminal,
    _restorer: Restorer,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        // A thread, since the main one may never come back from reading a terminal that has gone.
        std::thread::Builder::new().spawn(move || {
            if let Some(signal) = signals.forever().next() {
                let _no_more_drawing = io::stdout().lock();
                restore();
                let _ = emulate_default_handler(signal);
            }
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

/// If this fails, there is no terminal left to say so on.
fn restore() {
    let _ = ratatui::try_restore();
    let _ = execute!(io::stdout(), DisableBracketedPaste, Show);
}
