//! The instruction files that OpenCode reads. It follows no imports.

use crate::harness::reading::{Origin, Reading, Shape, Source, Start, is_on, json_of, strings};
use std::path::Path;

const CLAUDES: &str = "CLAUDE.md";
/// It reads only the first of these that it finds in the worktree.
const NAMES: [&str; 3] = ["AGENTS.md", CLAUDES, "CONTEXT.md"];

pub(super) fn reading(start: &Start) -> Reading {
    let config = start.folder("XDG_CONFIG_HOME", ".config").map(|folder| folder.join("opencode"));
    let reads_claudes =
        !is_on("OPENCODE_DISABLE_CLAUDE_CODE") && !is_on("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT");
    let reads_project = !is_on("OPENCODE_DISABLE_PROJECT_CONFIG");
    let mut reading = Reading::default();

    let mut names = NAMES.into_iter().filter(|name| reads_claudes || *name != CLAUDES);
    if let Some(name) = names.find(|name| start.up_to_top().any(|it| it.join(name).exists())) {
        // Without a repository it searches further up, where an earlier name may hide this one.
        let mut earlier = NAMES.into_iter().take_while(|other| *other != name);
        let may_be_hidden = !start.top.join(".git").exists()
            && earlier.any(|other| start.root.ancestors().any(|it| it.join(other).exists()));
        let file = |folder| start.file(folder, name).loaded_if(reads_project && !may_be_hidden);
        reading.at_start.extend(start.up_to_top().map(file));
    }
    reading.nested = ["AGENTS.md", CLAUDES].map(Source::nested).into();

    let moved = start.folder("OPENCODE_CONFIG_DIR", "").filter(|it| Some(&**it) != start.home);
    let own = moved.iter().chain(&config).map(|it| Source::new(it, "AGENTS.md", Origin::UserWide));
    let claudes = start.home.filter(|_| reads_claudes);
    let claudes = claudes.map(|home| Source::new(&home.join(".claude"), CLAUDES, Origin::UserWide));
    let user_wide = own.chain(claudes).find(|source| source.path().exists());
    reading.at_start.extend(user_wide.map(|source| source.loaded_if(true)));

    if let Some(config) = &config {
        reading.at_start.extend(configured(start, config, Origin::UserWide, reads_project));
    }
    for folder in [start.root, &start.root.join(".opencode")] {
        reading.at_start.extend(configured(start, folder, Origin::Project, reads_project));
    }
    reading
}

/// The files that `instructions` lists in the settings in `folder`. A relative entry counts from the
/// project, and any other has the origin `outside`.
fn configured(start: &Start, folder: &Path, outside: Origin, is_read: bool) -> Vec<Source> {
    let settings = ["opencode.json", "opencode.jsonc"].map(|name| json_of(&folder.join(name)));
    let entries = settings.iter().flat_map(|file| strings(&file["instructions"]));
    let source = |entry: &str| {
        let source = match (entry.strip_prefix("~/"), entry.strip_prefix('/')) {
            (Some(rest), _) => Source::new(start.home?, rest, outside),
            (_, Some(rest)) => Source::new(Path::new("/"), rest, outside),
            _ => start.file(start.root, entry.trim_start_matches("./")),
        };
        Some(match entry.contains(['*', '?', '[', '{']) {
            true => Source { shape: Shape::Glob, ..source },
            false => source.loaded_if(is_read),
        })
    };
    entries.filter(|entry| !entry.contains("://")).filter_map(source).collect()
}
