//! The places where writing is not work on the project: temporary files, and a harness's own plans
//! and memory. `read-only` and `only-paths` leave them open.

use super::reading::json_of;
use super::{Harness, all};
use crate::path::{AbsolutePath, RealPath};
use crate::protocol::Incoming;
use crate::sys;
use crate::wit::hooks::{CallResult, EventKind};
use crate::wit::types::{Action, FileEdit, FileWrite};
use std::env;
use std::path::{Path, PathBuf};

/// The folders for temporary files, and those where any harness keeps plans and memory.
pub fn scratch_folders() -> Vec<String> {
    let temporary = sys::TEMPORARY_FOLDERS.into_iter().map(PathBuf::from);
    let moved = env::var_os("TMPDIR").map(PathBuf::from);
    // A write is judged by where its path leads.
    let real =
        moved.as_ref().filter(|it| it.is_absolute()).map(|it| RealPath::new(it).to_path_buf());
    let real = real.filter(|real| Some(real) != moved.as_ref());
    texts(temporary.chain(moved).chain(real).chain(all().flat_map(Harness::scratch_folders)))
}

/// [`scratch_folders`], with those inside the project for a harness that was started in `start`.
pub(crate) fn scratch_folders_from(start: &Path) -> Vec<String> {
    [scratch_folders(), texts(in_project(start))].concat()
}

/// The places that depend on where the event happened, and on the file that its call writes.
pub(super) fn for_event(harness: &dyn Harness, incoming: &Incoming) -> Vec<String> {
    let start: &Path = incoming.project_dir.as_ref().unwrap_or(&incoming.cwd);
    let mut places: Vec<_> = in_project(start).collect();
    if *incoming.cwd != *start {
        places.extend(in_project(&incoming.cwd));
    }
    if let Some(file) = markdown_written(incoming) {
        // People often keep a harness's folder elsewhere, and link to it.
        let around = harness.scratch_folders().into_iter().filter(|it| file.starts_with(it));
        places.extend(around.map(|folder| RealPath::new(folder).to_path_buf()));
        if harness.has_moved_notes_to(&file, start, incoming) {
            places.push(file.to_path_buf());
        }
    }
    texts(places)
}

/// The text at `pointer` in the first of these JSON files that has one.
pub(super) fn setting(files: &[PathBuf], pointer: &str) -> Option<String> {
    files.iter().find_map(|file| Some(json_of(file).pointer(pointer)?.as_str()?.to_owned()))
}

/// Whether `file` is directly in the folder of plans that a setting names. A project can bring that
/// setting along, so it never opens the project's root or anything outside it.
pub(super) fn is_plan_in(folder: &str, file: &Path, start: &Path) -> bool {
    let folder = AbsolutePath::new(start.join(folder));
    folder.parent().is_some_and(|above| above.starts_with(start)) && file.parent() == Some(&folder)
}

fn in_project(start: &Path) -> impl Iterator<Item = PathBuf> {
    all().flat_map(Harness::scratch_in_project).map(|folder| start.join(folder))
}

/// Plans and memory are Markdown, so no other call has to wait for the disk.
fn markdown_written(incoming: &Incoming) -> Option<AbsolutePath> {
    let (EventKind::BeforeCall(call) | EventKind::AfterCall(CallResult { call, .. })) =
        &incoming.event.kind
    else {
        return None;
    };
    let (Action::Write(FileWrite { path, .. }) | Action::Edit(FileEdit { path, .. })) =
        &call.action
    else {
        return None;
    };
    path.ends_with(".md").then(|| AbsolutePath::new(Path::new(&call.cwd).join(path)))
}

fn texts(places: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let absolute = places.into_iter().filter(|place| place.is_absolute());
    absolute.filter_map(|place| place.into_os_string().into_string().ok()).collect()
}
