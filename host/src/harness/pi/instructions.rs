//! The instruction files that pi reads. It takes one file from each folder, and follows no imports.

use super::{MOVED, user_folder};
use crate::harness::reading::{Origin, Reading, Source, Start};
use std::env;
use std::path::Path;

/// An earlier name hides a later one.
const NAMES: [&str; 5] = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub(super) fn reading(start: &Start) -> Reading {
    let mut reading = Reading::default();
    // It goes on above the repository. In a worktree inside the main one, the worktree's own file
    // hides the main one's of that name.
    let own = first_in(start.top).filter(|_| start.top != start.main_top);
    for folder in start.root.ancestors() {
        let name = first_in(folder).filter(|name| folder != start.main_top || own != Some(name));
        reading.at_start.extend(name.map(|name| start.file(folder, name).loaded_if(true)));
    }
    let user = start.home.map(|home| user_folder(home, env::var_os(MOVED).as_deref()));
    if let Some(user) = user.filter(|folder| folder.is_absolute()) {
        let source = |name| Source::new(&user, name, Origin::UserWide).loaded_if(true);
        reading.at_start.extend(first_in(&user).map(source));
    }
    // A session that starts in a subfolder reads these.
    reading.nested = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"].map(Source::nested).into();
    reading
}

fn first_in(folder: &Path) -> Option<&'static str> {
    NAMES.into_iter().find(|name| folder.join(name).is_file())
}
