//! The instruction files that Gemini CLI reads.

use crate::harness::reading::{Imports, Origin, Reading, Source, Start, is_bare, json_of, strings};
use serde_json::Value;
use std::env;
use std::path::Path;

const NAME: &str = "GEMINI.md";
const HOPS: u8 = 5;

pub(super) fn reading(start: &Start) -> Reading {
    let config = start.folder("GEMINI_CLI_HOME", "").map(|home| home.join(".gemini"));
    let in_config = |name| config.as_ref().map(|it| json_of(&it.join(name))).unwrap_or_default();
    let user = in_config("settings.json");
    let project = json_of(&start.root.join(".gemini/settings.json"));
    let is_trusted = is_trusted(start, &user, &in_config("trustedFolders.json"));
    let has_other_top =
        [&user, &project].iter().any(|file| !file["context"]["memoryBoundaryMarkers"].is_null());
    // The project's list replaces the user's.
    let is_named = |name: &str| {
        name == NAME
            || project["context"]["fileName"].is_null()
            || names(&project).any(|it| it == name)
    };
    let importing = |source: Source, within: &Path| Source {
        imports: Some(Imports { hops: HOPS, is_path, within: within.to_owned() }),
        ..source
    };

    let mut reading = Reading::default();
    for name in names(&user).chain(names(&project).skip(1)) {
        let source = start.file(start.root, name).loaded_if(is_trusted && is_named(name));
        reading.at_start.push(importing(source, start.root));
        reading.nested.push(importing(Source::nested(name), start.root));
    }
    // A name from the project's settings must not pick out a file outside the project.
    for name in names(&user) {
        for folder in start.up_to_top().skip(1) {
            let is_loaded = is_trusted && is_named(name) && !has_other_top;
            reading
                .at_start
                .push(importing(start.file(folder, name).loaded_if(is_loaded), start.top));
        }
        if let Some(config) = &config {
            let source = Source::new(config, name, Origin::UserWide).loaded_if(is_named(name));
            reading.at_start.push(importing(source, config));
        }
    }
    reading
}

/// Its own name, and then those that the settings add.
fn names(settings: &Value) -> impl Iterator<Item = &str> {
    [NAME].into_iter().chain(strings(&settings["context"]["fileName"]).filter(|name| is_bare(name)))
}

fn is_path(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == '/')
}

/// It loads none of a project's files until the user trusts the folder.
fn is_trusted(start: &Start, user: &Value, folders: &Value) -> bool {
    if let Some(said) = env::var_os("GEMINI_CLI_TRUST_WORKSPACE") {
        return said == "true";
    }
    let covering = folders.as_object().into_iter().flatten().filter(|(folder, level)| {
        let folder = Path::new(folder);
        start
            .root
            .starts_with(folder.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(folder))
    });
    let nearest = covering.max_by_key(|(folder, _)| folder.len());
    user["security"]["folderTrust"]["enabled"] == false
        || nearest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
