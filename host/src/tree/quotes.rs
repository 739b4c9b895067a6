//! Finds the lines of some files in a call's output.
//!
//! A line counts only if it is unlikely to be there by chance. So short lines and comments are left
//! out, and so are a lone `NODE_ENV=test` and the lines that `.env` shares with `.env.example`.

use super::Tree;
use super::texts::is_binary;
use crate::sys::fs::read_file;
use intent_review_tree::{Quote, Quotes};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

const LARGEST_FILE: u64 = 16 << 20;
const MOST_BYTES: usize = 64 << 20;
const MOST_QUOTES: usize = 5000;
const SHORTEST: usize = 8;
/// This many plain settings of one file are no longer there by chance.
const FEWEST_SETTINGS: usize = 3;
const EXAMPLES: [&str; 3] = ["example", "sample", "template"];
const SECRET_WORDS: [&str; 6] = ["key", "token", "secret", "password", "passwd", "credential"];

pub(super) fn find(tree: Tree, quotes: &Quotes) -> Vec<Quote> {
    let text = &quotes.text;
    // Most lines can be ruled out by a few of their pieces, without searching the whole text.
    let pieces: HashSet<&[u8]> = text.as_bytes().windows(SHORTEST).collect();
    let may_occur = |line: &&str| {
        let bytes = line.as_bytes();
        let mut own = bytes.chunks_exact(SHORTEST).chain(bytes.rchunks_exact(SHORTEST).take(1));
        bytes.len() >= SHORTEST && own.all(|piece| pieces.contains(piece))
    };
    // `NODE_ENV=test` is a line of the file in `3:NODE_ENV=test`, but not in `NODE_ENV=test jest`.
    let is_whole = |line: &&str| {
        text.match_indices(*line).any(|(at, _)| {
            let next = text[at + line.len()..].trim_start_matches([' ', '\t']).chars().next();
            next.is_none_or(|next| "\r\n\"'\\".contains(next))
        })
    };
    let (mut found, mut read) = (Vec::new(), 0);
    for file in &quotes.files {
        let place = tree.locate(file);
        let Some(contents) = (read < MOST_BYTES).then(|| read_text(&place)).flatten() else {
            continue;
        };
        read += contents.len();
        let is_comment = |line: &&str| line.starts_with('#') || line.starts_with("//");
        let lines = contents.trim_start_matches('\u{feff}').lines().map(str::trim);
        let lines = lines.filter(|line| !is_comment(line) && line.contains(char::is_alphanumeric));
        let secrets = lines.clone().filter_map(secret_in).filter(may_occur);
        let secrets = secrets.filter(|secret| text.contains(secret));
        let own: BTreeSet<&str> =
            lines.filter(may_occur).filter(is_whole).chain(secrets).take(MOST_QUOTES).collect();
        if own.len() < FEWEST_SETTINGS && own.iter().all(|line| is_plain_setting(line)) {
            continue;
        }
        let examples =
            EXAMPLES.iter().filter_map(|ending| read_text(&place.with_added_extension(ending)));
        let examples: String = examples.collect();
        let own = own.into_iter().filter(|line| !examples.contains(line));
        found.extend(own.map(|line| Quote { file: file.clone(), text: line.to_owned() }));
    }
    found.truncate(MOST_QUOTES);
    found
}

fn read_text(place: &Path) -> Option<String> {
    let (bytes, _) = read_file(place, LARGEST_FILE).ok().filter(|(bytes, _)| !is_binary(bytes))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether the line is like `NODE_ENV=development` or `"port": 3000,`, which any project may have.
fn is_plain_setting(line: &str) -> bool {
    assignment(line).is_some_and(|(name, value)| {
        let is_word = value.len() <= 12 && value.chars().all(|each| each.is_ascii_alphabetic());
        let is_number = value.len() <= 5 && value.chars().all(|each| each.is_ascii_digit());
        let is_local = ["localhost", "127.0.0.1"].iter().any(|host| value.contains(host))
            && !value.contains('@');
        (is_word || is_number || is_local || matches!(value, "{" | "[")) && !names_a_secret(name)
    })
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(['=', ':'])?;
    Some((name, value.trim().trim_end_matches(',').trim_matches(['"', '\''])))
}

fn names_a_secret(name: &str) -> bool {
    SECRET_WORDS.iter().any(|word| name.to_ascii_lowercase().contains(word))
}

/// The value in a line such as `API_KEY="sk-123456"`, which a program may print without its name.
fn secret_in(line: &str) -> Option<&str> {
    let (name, value) = assignment(line)?;
    let has_login = value.split_once("://").is_some_and(|(_, rest)| rest.contains('@'));
    // A word such as "postgres" is a poor password, and turns up in any log.
    let is_odd = value.len() >= 16 || value.contains(|each: char| each.is_ascii_digit());
    (has_login || is_odd && !value.contains("://") && names_a_secret(name)).then_some(value)
}
