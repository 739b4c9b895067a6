//! Cleaning up when another process tells this one to end.

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::{io, thread};

/// Runs `clean_up` when a signal asks the process to end, and then ends it as the signal would have.
///
/// `clean_up` runs on a thread of its own, because the main thread may be stuck in a read. Whatever
/// it returns, such as a lock, is kept until the process has ended.
pub(crate) fn before_termination<T>(
    clean_up: impl FnOnce() -> T + Send + 'static,
) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _kept = clean_up();
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
