//! Takes what is ours out of one project. What git tracks is the team's, and stays.

use crate::install::Scope;
use crate::install::problem::{Problem, Result};
use crate::install::setup::{Setup, erase};
use crate::path::RealPath;
use crate::roots::{Checkout, STATE};
use crate::shelves::Cupboard;
use crate::tree::{Tree, kept};
use crate::{DataDir, harness, keep_safe, private};
use std::fs;
use std::path::{Path, PathBuf};

/// The folders in `.intent-review/` that the component writes.
const RECORDS: [&str; 6] = ["sessions", "project", "roster", "trust", "standing", "scheduled"];

pub(super) fn purge(
    setup: &mut Setup,
    data: &DataDir,
    root: &RealPath,
    scope: Scope,
) -> Result<()> {
    setup.spared = kept::tracked_files(Tree { root, data });
    // At project scope, the user has asked for the hooks to go, and they have gone already.
    if scope == Scope::User {
        for harness in harness::all() {
            // A settings file that cannot be read may never have had our hooks.
            if let Err(Problem { what, cause, .. }) =
                harness.installer().remove(setup, Scope::Project)
            {
                setup.note(&format!(
                    "if our hooks are there, take them out by hand: {what}: {cause}"
                ));
            }
        }
    }
    let has_private_files = delete_state(setup, &root.join(STATE))?;
    if let Some(shelf) = Cupboard::existing_repository_shelf(root, data) {
        setup.delete(&shelf)?;
        shelf.parent().inspect(|folder| setup.tidy(folder));
    }
    let exclude = Checkout::of_project(root).map(|(it, _)| it.repository.join("info/exclude"));
    match exclude.filter(|file| !has_private_files && keep_safe::is_in(file)) {
        Some(file) => setup.step(&format!("take out our two lines: {}", file.display()), || {
            keep_safe::take_our_lines_out(&file).map_err(Problem::file("change", &file))
        }),
        None => Ok(()),
    }
}

/// Returns whether files are left that git must go on ignoring.
fn delete_state(setup: &Setup, state: &Path) -> Result<bool> {
    // A cloned repository may have brought a symlink, which could lead anywhere.
    if state.is_symlink() {
        return Ok(false);
    }
    let is_named = |path: &PathBuf, names: &[&str]| names.iter().any(|name| path.ends_with(name));
    let entries = private::newest_first(state).into_iter().map(|(path, _)| path);
    let (mut ours, mut others): (Vec<_>, Vec<_>) = entries.partition(|path| {
        (is_named(path, &RECORDS) || is_named(path, &[".gitignore"])) && !setup.is_spared(path)
    });
    let has_private_files =
        others.iter().any(|path| !is_named(path, &["config.toml"]) && !setup.is_spared(path));
    ours.retain(|path| !(has_private_files && path.ends_with(".gitignore")));
    if !ours.is_empty() {
        setup.step(&format!("delete the stored state in {}", state.display()), || {
            ours.iter().try_for_each(|path| erase(path))?;
            let _ = fs::remove_dir(state);
            Ok(())
        })?;
    }
    others.sort();
    for path in others {
        let why = if setup.is_spared(&path) { "git tracks it" } else { "it is yours" };
        setup.note(&format!("kept {}, because {why}", path.display()));
    }
    Ok(has_private_files)
}
