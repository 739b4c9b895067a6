//! Reads a file line by line, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub(super) const LONGEST_LINE: usize = 8 << 20;
/// A value can take far more room decoded than written, and a line has no more values than commas.
const MOST_COMMAS: usize = 300_000;

pub(super) enum Line<'a> {
    Text(&'a str),
    NotText,
    TooLong,
}

pub(super) struct Lines {
    input: BufReader<File>,
    line: Vec<u8>,
    /// How many bytes have been read.
    pub position: u64,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let input = BufReader::with_capacity(64 << 10, File::open(path)?);
        Ok(Self { input, line: Vec::new(), position: 0 })
    }

    /// The next line without the space around it, or `None` at the end of the file.
    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        let length =
            self.input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut self.line)?;
        self.position += length as u64;
        if length == LONGEST_LINE && !self.line.ends_with(b"\n") {
            self.position += self.input.skip_until(b'\n')? as u64;
            return Ok(Some(Line::TooLong));
        }
        let commas = || self.line.iter().filter(|byte| **byte == b',').count();
        Ok(match str::from_utf8(&self.line) {
            _ if length == 0 => None,
            _ if length > MOST_COMMAS && commas() > MOST_COMMAS => Some(Line::TooLong),
            Ok(text) => Some(Line::Text(text.trim_start_matches('\u{feff}').trim_ascii())),
            Err(_) => Some(Line::NotText),
        })
    }
}
