//! A line on standard error that says how much has been read, if that is a terminal.

use intent_review_words::tr;
use std::io::{self, IsTerminal, Write};

const ERASE_LINE: &str = "\r\x1b[K";

pub(super) struct Progress {
    is_shown: bool,
    total: u64,
    done: u64,
    percent: Option<u64>,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        Self { is_shown: io::stderr().is_terminal(), total, done: 0, percent: None }
    }

    pub fn advance(&mut self, bytes: u64) {
        self.done += bytes;
        let percent = (self.done.saturating_mul(100) / self.total.max(1)).min(100);
        if self.is_shown && self.percent.replace(percent) != Some(percent) {
            let megabytes = self.total.div_ceil(1_000_000);
            let line = tr!("Reading transcripts: {percent}% of {megabytes} MB");
            let _ = write!(io::stderr(), "{ERASE_LINE}{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.percent.is_some() {
            let _ = write!(io::stderr(), "{ERASE_LINE}");
        }
    }
}
