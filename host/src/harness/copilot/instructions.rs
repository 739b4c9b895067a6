//! The instruction files that Copilot CLI reads. It takes them all, and not one from each folder.

use crate::harness::reading::{Imports, Origin, Reading, Shape, Source, Start};
use std::path::Path;

const OWN: &str = ".github/copilot-instructions.md";
const WITH_IMPORTS: [&str; 3] = [OWN, "AGENTS.md", "CLAUDE.md"];
const HOPS: u8 = 8;

pub(super) fn reading(start: &Start) -> Reading {
    let importing = |source: Source, within: &Path| Source {
        imports: Some(Imports { hops: HOPS, is_path, within: within.to_owned() }),
        ..source
    };
    let rules = |source: Source| Source { shape: Shape::Rules, ..source };

    let mut reading = Reading::default();
    for folder in start.up_to_top() {
        let is_sure = folder == start.root || folder == start.top;
        let file = |name| start.file(folder, name).loaded_if(is_sure);
        reading.at_start.extend(WITH_IMPORTS.map(|name| importing(file(name), start.top)));
        reading.at_start.push(file("GEMINI.md"));
    }
    reading.at_start.push(rules(start.file(start.top, ".github/instructions")));
    if let Some(config) = start.folder("COPILOT_HOME", ".copilot") {
        let file = |name| Source::new(&config, name, Origin::UserWide);
        reading.at_start.push(importing(file("copilot-instructions.md").loaded_if(true), &config));
        reading.at_start.push(rules(file("instructions")));
    }
    reading
}

fn is_path(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
}
