//! A path as text from which its exact bytes can be recovered, and the way back.

use crate::sys::fs::{bytes_of_path, path_from_bytes};
use intent_review_tree::name;
use std::path::{Path, PathBuf};

pub(crate) fn to_text(path: &Path) -> String {
    name::to_text(bytes_of_path(path))
}

pub(crate) fn from_text(text: &str) -> PathBuf {
    path_from_bytes(&name::to_bytes(text))
}
