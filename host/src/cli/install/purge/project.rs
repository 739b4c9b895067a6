//! Takes what is ours out of one project. What git tracks is the team's, and stays.

use crate::install::Scope;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{Setup, erase};
use crate::path::RealPath;
use crate::roots::{self, Checkout, STATE};
use crate::shelves::Cupboard;
use crate::tree::{Tree, kept};
use crate::{DataDir, harness, keep_safe, private};
use intent_review_words::{phrase, tr};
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
                setup.note(&tr!("if our hooks are there, take them out by hand: {what}: {cause}"));
            }
        }
    }
    let has_private_files = delete_state(setup, &root.join(STATE))?;
    let others = other_worktrees(root);
    if scope == Scope::Project && !others.is_empty() {
        setup.note(phrase!(
            "kept the adopted and local rules, which the repository's other worktrees share"
        ));
        return Ok(());
    }
    if let Some(shelf) = Cupboard::existing_repository_shelf(root, data) {
        setup.delete(&shelf)?;
        shelf.parent().inspect(|folder| setup.tidy(folder));
    }
    // Git would trip over the state that another worktree still has.
    let is_needed = has_private_files || others.iter().any(|other| roots::has_state(other));
    let exclude = Checkout::of_project(root).map(|(it, _)| it.repository.join("info/exclude"));
    match exclude.filter(|file| !is_needed && keep_safe::is_in(file)) {
        Some(file) => setup.step(&tr!("take out our two lines: {}", file.display()), || {
            keep_safe::take_our_lines_out(&file).map_err(Problem::file(Verb::Change, &file))
        }),
        None => Ok(()),
    }
}

/// Where this project is in each of the repository's other worktrees.
fn other_worktrees(root: &RealPath) -> Vec<RealPath> {
    let Some((checkout, inside)) = Checkout::of_project(root) else { return Vec::new() };
    let tops = checkout.linked_tops().into_iter().chain(checkout.main_top());
    tops.map(|top| RealPath::new(top.join(inside))).filter(|it| it != root && it.is_dir()).collect()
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
        setup.step(&tr!("delete the stored state in {}", state.display()), || {
            ours.iter().try_for_each(|path| erase(path))?;
            let _ = fs::remove_dir(state);
            Ok(())
        })?;
    }
    others.sort();
    for path in others {
        if !setup.spares(&path) {
            setup.note(&tr!("kept {}, because it is yours", path.display()));
        }
    }
    Ok(has_private_files)
}
