//! Reads one instruction file.

use super::markdown::Document;
use crate::sys::fs::read_file;
use intent_review_tree::{MAX_INSTRUCTION_BYTES, Unread};
use intent_review_words::phrase;
use std::path::Path;

pub(super) fn read(path: &Path) -> Result<Document, Unread> {
    let failed = |error: std::io::Error| Unread::Failed(error.to_string());
    if path.metadata().map_err(failed)?.len() > MAX_INSTRUCTION_BYTES {
        return Err(Unread::TooLarge);
    }
    let (bytes, _) = read_file(path, MAX_INSTRUCTION_BYTES).map_err(failed)?;
    str::from_utf8(&bytes).map(Document::parse).or(Err(Unread::NotUtf8))
}

pub(super) fn not_regular() -> Unread {
    Unread::Failed(phrase!("it is not a regular file").into())
}
