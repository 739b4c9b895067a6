//! What each release stored must keep working. `tests/released/record.py` recorded the fixtures.
//!
//! Never edit a fixture to make a test pass: users have these very files.

mod installed;
mod interface;
mod standing;
mod work;

use crate::rig::Rig;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Texts by their path under the home folder.
type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
struct Fixture {
    files: Files,
    /// The project as it was before `init`.
    #[serde(default)]
    before: Files,
    /// What the harness printed, by the arguments that it was given.
    #[serde(default)]
    lists: Files,
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

#[derive(Clone, Copy)]
enum Release {
    First,
    Second,
}

/// Lays the fixture `name` out in a new home.
fn unpack(release: Release, name: &str) -> (Rig, Fixture) {
    let folder = match release {
        Release::First => "0.1.0",
        Release::Second => "second",
    };
    let text = fs::read_to_string(fixtures().join(format!("{folder}/{name}.json"))).unwrap();
    let fixture: Fixture = serde_json::from_str(&text).unwrap();
    let rig = Rig::within(&env::temp_dir(), "project");
    let lists = fixture.lists.iter().map(|(query, text)| (format!("lists/{query}"), text));
    for (path, text) in fixture.files.iter().map(|(path, text)| (path.clone(), text)).chain(lists) {
        rig.write(rig.home.join(path), text.replace("{home}", rig.home.to_str().unwrap()));
    }
    (rig, fixture)
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
