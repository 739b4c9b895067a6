//! The instruction files that Codex reads. It takes one file from each folder, and follows no imports.

use crate::harness::reading::{Origin, Reading, Source, Start, is_bare, text_of};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// An earlier name hides a later one.
const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
/// By default it reads this much of the project's files together, the outermost first.
const BUDGET: u64 = 32 << 10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    project_doc_max_bytes: Option<u64>,
    project_doc_fallback_filenames: Option<Vec<String>>,
    project_root_markers: Option<Vec<String>>,
    projects: BTreeMap<PathBuf, Trust>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Trust {
    trust_level: String,
}

impl Config {
    fn in_folder(folder: &Path) -> Self {
        let text = text_of(&folder.join("config.toml"));
        text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default()
    }

    fn fallbacks(&self) -> impl Iterator<Item = &str> {
        let names = self.project_doc_fallback_filenames.iter().flatten();
        names.map(String::as_str).filter(|name| is_bare(name))
    }
}

pub(super) fn reading(start: &Start) -> Reading {
    let home = start.folder("CODEX_HOME", ".codex");
    let user = home.as_deref().map(Config::in_folder).unwrap_or_default();
    let project = Config::in_folder(&start.root.join(".codex"));
    let mut reading = Reading::default();

    let is_untrusted = [start.root, start.top, start.main_top].iter().any(|folder| {
        user.projects.get(*folder).is_some_and(|trust| trust.trust_level == "untrusted")
    });
    let has_other_top = user.project_root_markers.as_ref().is_some_and(|marks| marks != &[".git"]);
    // The project's settings count only once it is trusted, so the smaller budget is the sure one.
    let budget = user.project_doc_max_bytes.unwrap_or(BUDGET);
    let budget = budget.min(project.project_doc_max_bytes.unwrap_or(budget));
    let mut left = Some(budget).filter(|_| !is_untrusted && !has_other_top);
    for folder in start.up_to_top().collect::<Vec<_>>().into_iter().rev() {
        let extra = project.fallbacks().filter(|_| folder == start.root);
        let mut names = NAMES.into_iter().chain(extra).chain(user.fallbacks());
        let Some(name) = names.find(|name| folder.join(name).is_file()) else { continue };
        let size = folder.join(name).metadata().ok().map(|about| about.len());
        left = left.zip(size).and_then(|(left, size)| left.checked_sub(size));
        let is_sure = NAMES.contains(&name) || project.project_doc_fallback_filenames.is_none();
        reading.at_start.push(start.file(folder, name).loaded_if(left.is_some() && is_sure));
    }
    if let Some(home) = home {
        let has_text =
            |name: &&str| text_of(&home.join(name)).is_some_and(|it| !it.trim().is_empty());
        let name = NAMES.into_iter().find(has_text).unwrap_or("AGENTS.md");
        reading.at_start.push(Source::new(&home, name, Origin::UserWide).loaded_if(true));
    }
    // A session that starts in a subfolder reads these.
    reading.nested = NAMES.map(Source::nested).into();
    reading
}
