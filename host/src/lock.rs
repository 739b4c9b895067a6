//! Locks between processes. Every wait is limited, so that a process that was suspended with a
//! lock cannot hang the others.

use intent_review_words::phrase;
use std::fs::{File, TryLockError};
use std::io;
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_NAP: Duration = Duration::from_millis(10);

/// Locks `file` until it is closed.
pub(crate) fn acquire(file: File, patience: Duration) -> io::Result<File> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if began.elapsed() >= patience => {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    phrase!("another process has the lock"),
                ));
            }
            Err(TryLockError::WouldBlock) => {
                thread::sleep((began.elapsed() / 20).clamp(LONGEST_NAP / 10, LONGEST_NAP));
            }
        }
    }
}
