//! Works out which file a tool of Gemini CLI will really use.
//!
//! A hook is shown the path as the model wrote it, and Gemini CLI corrects it afterwards. For
//! example, `@data/orders.csv` and `data/orders%2Ecsv` both become `data/orders.csv`. So does a bare
//! `orders.csv`, if `replace` finds that file nowhere else.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use percent_encoding::percent_decode_str;

use super::plans;
use crate::path::to_text;
use crate::protocol::wire::Payload;
use crate::wit::types::Action;

/// Gemini CLI looks for a missing file in this many folders, the nearest to the root first.
const SEARCHED_FOLDERS: usize = 50;

/// Replaces the path in a file tool's action with the one that the tool will use.
pub(super) fn correct(action: &mut Action, payload: &Payload) {
    let root = Path::new(&payload.cwd);
    let plan = |path: &str| plans::file_named(path, payload).map(|file| to_text(&file));
    match action {
        Action::Read(path) => *path = cleaned(path, root),
        Action::Search(search) => search.path = decoded(&search.path),
        Action::Write(write) => {
            write.path = plan(&write.path).unwrap_or_else(|| cleaned(&write.path, root));
        }
        Action::Edit(edit) => {
            let creates = payload.tool_input["old_string"] == "";
            edit.path = plan(&edit.path)
                .or_else(|| (!creates).then(|| existing(&edit.path, root)).flatten())
                .unwrap_or_else(|| cleaned(&edit.path, root));
        }
        _ => {}
    }
}

fn cleaned(path: &str, root: &Path) -> String {
    decoded(&without_mention(path, root))
}

/// Drops the `@` with which a user mentions a file, unless something really has that name.
fn without_mention(path: &str, root: &Path) -> String {
    let path = path.replace('\0', "");
    let Some(rest) = path.strip_prefix('@') else { return path };
    let bare = rest.trim_start_matches(['/', '\\']);
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    let is_name = root.join(&path).exists() || bare == rest && root.join(first).exists();
    if is_name || bare.is_empty() { path } else { bare.to_owned() }
}

/// Decodes percent escapes. As in JavaScript, one bad escape leaves all of them as they are.
fn decoded(path: &str) -> String {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    match percent_decode_str(path).decode_utf8() {
        Ok(text) if path.split('%').skip(1).all(is_escape) => match path.starts_with('/') {
            true => text.into_owned(),
            // The path is joined to the root before it is decoded, so `%2F` cannot make it absolute.
            false => text.trim_start_matches('/').to_owned(),
        },
        _ => path.to_owned(),
    }
}

/// The file that `replace` takes a relative path to mean, if there is one. What it finds is decoded
/// once more.
fn existing(path: &str, root: &Path) -> Option<String> {
    if Path::new(path).is_absolute() {
        return None;
    }
    let path = without_mention(path, root);
    let direct = decoded(&path);
    if root.join(&direct).exists() {
        return Some(decoded(&direct));
    }
    // A setting makes Gemini CLI search ignored files too. Without it that call fails, so judging
    // such a file stops no work.
    let found = search(&path, root, true).or_else(|| search(&path, root, false))?;
    Some(decoded(&to_text(found.strip_prefix(root).ok()?)))
}

/// The nearest file whose path ends in `path`. If Gemini CLI finds several, the call fails.
fn search(path: &str, root: &Path, obeys_ignore_files: bool) -> Option<PathBuf> {
    let name = Path::new(path).file_name()?;
    let mut folders = VecDeque::from([root.to_owned()]);
    for _ in 0..SEARCHED_FOLDERS {
        let mut listing = WalkBuilder::new(folders.pop_front()?);
        listing.standard_filters(false).max_depth(Some(1)).sort_by_file_name(Ord::cmp);
        if obeys_ignore_files {
            listing.parents(true).git_ignore(true).git_exclude(true);
            listing.add_custom_ignore_filename(".geminiignore");
        }
        for entry in listing.build().flatten().filter(|entry| entry.depth() == 1) {
            let Some(kind) = entry.file_type() else { continue };
            if kind.is_dir() && entry.file_name() != ".git" {
                folders.push_back(entry.into_path());
            } else if kind.is_file()
                && entry.file_name() == name
                && to_text(entry.path()).ends_with(path)
            {
                return Some(entry.into_path());
            }
        }
    }
    None
}
