//! Reads a file line by line, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub(super) const LONGEST_LINE: usize = 8 << 20;
/// JSON of many small values takes far more room decoded than written.
const LARGEST_DECODED: usize = 24 << 20;
const OBJECT_BYTES: usize = 700;
const VALUE_BYTES: usize = 100;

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
        Ok(match str::from_utf8(&self.line) {
            _ if length == 0 => None,
            _ if is_too_dense(&self.line) => Some(Line::TooLong),
            Ok(text) => Some(Line::Text(text.trim_start_matches('\u{feff}').trim_ascii())),
            Err(_) => Some(Line::NotText),
        })
    }
}

fn is_too_dense(line: &[u8]) -> bool {
    let room = |byte: &u8| match byte {
        b'{' => OBJECT_BYTES,
        b'[' | b',' => VALUE_BYTES,
        _ => 0,
    };
    line.len() > LARGEST_DECODED / OBJECT_BYTES
        && line.iter().map(room).sum::<usize>() > LARGEST_DECODED
}
