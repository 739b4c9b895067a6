//! An intent-review policy: applied migrations are append-only.
//!
//! ```sh
//! cargo build --release --target wasm32-unknown-unknown
//! intent-review policy add append-only target/wasm32-unknown-unknown/release/append_only.wasm
//! ```

use exports::intent_review::policy::judge::{Guest, Level, Request, Ruling};
use serde::Deserialize;
use std::path::{Path, PathBuf};

wit_bindgen::generate!({ world: "policy" });

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Where the migrations are, from the project root.
    folder: PathBuf,
    /// The number of the last migration applied. Without it, every file that exists counts as applied.
    applied: Option<u64>,
}

impl Default for Config {
    fn default() -> Self {
        Self { folder: "migrations".into(), applied: None }
    }
}

impl Config {
    fn folder(&self) -> &Path {
        self.folder.strip_prefix(".").unwrap_or(&self.folder)
    }

    fn is_applied(&self, path: &str, exists: bool) -> bool {
        let Ok(name) = Path::new(path).strip_prefix(self.folder()) else { return false };
        let digits: String =
            name.to_string_lossy().chars().take_while(char::is_ascii_digit).collect();
        match self.applied {
            // This also stops a new file that would sort among the applied ones.
            Some(last) => digits.parse().is_ok_and(|number: u64| number <= last),
            None => exists && name.file_name().is_some(),
        }
    }

    fn holds_applied(&self, path: &str) -> bool {
        path == "." || self.folder().starts_with(path) || self.is_applied(path, true)
    }
}

/// What is wrong with the call, if anything is.
fn objection(request: &Request) -> serde_json::Result<Option<String>> {
    let config: Config = serde_json::from_str(&request.config)?;
    let written = request.writes.iter().filter(|file| config.is_applied(&file.path, file.existed));
    let removed = request.removes.iter().filter(|path| config.holds_applied(path));
    let first = written.map(|file| &file.path).chain(removed).next();
    Ok(first.map(|path| {
        format!("{path} is part of the applied migrations. Add a new migration at the end instead")
    }))
}

pub struct AppendOnly;

impl Guest for AppendOnly {
    fn decide(request: Request) -> Ruling {
        match objection(&request) {
            Ok(None) => Ruling { level: Level::Pass, reason: String::new() },
            Ok(Some(reason)) => Ruling { level: Level::Deny, reason },
            // Passing would switch the policy off for a typing mistake.
            Err(error) => Ruling {
                level: Level::Deny,
                reason: format!("The rule's config is wrong: {error}"),
            },
        }
    }
}

#[cfg(target_arch = "wasm32")]
export!(AppendOnly);
