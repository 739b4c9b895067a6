//! `doctor`'s checks of the places that we write to: the data directory, and the project's disk.

use crate::install::finding::{Check, Finding};
use crate::install::machine::quoted;
use crate::path::RealPath;
use crate::policy::Policy;
use crate::roots::STATE;
use crate::runtime::cache::Cache;
use crate::runtime::exposure::{Cause, Exposure, Surroundings};
use crate::sys::access::Opening;
use crate::{DataDir, NAME};
use intent_review_words::{phrase, tr};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Says whether the data directory can be written, and whether others can write to it too.
pub(super) fn examine_data(data: &DataDir) -> Option<Finding> {
    let (path, around) = (data.path(), Surroundings::of(data.project()));
    if let Some(exposure) = code_in(data).iter().find_map(|place| around.inspect(place).err()) {
        return Some(exposed(data, &exposure));
    }
    if !path.try_exists().unwrap_or(true) {
        return None;
    }
    if let Err(error) = tempfile::tempfile_in(path) {
        return Some(Finding::problem(
            Check::Data,
            tr!(
                "cannot write to {}: {}. Nothing is judged after a call, and nothing can be trusted or adopted",
                path.display(),
                error.kind()
            ),
            phrase!(
                "make it a folder that you can write to, or name another in INTENT_REVIEW_HOME"
            ),
        ));
    }
    let path = path.display();
    Some(match around.exposure_of_home() {
        None => Finding::ok(Check::Data, tr!("only you can write to {path}")),
        Some(Exposure { cause: Cause::Temporary, .. }) => Finding::ok(
            Check::Data,
            tr!("{path} is as safe as your home folder, which is itself among the temporary files"),
        ),
        Some(exposure) => Finding::warning(
            Check::Data,
            tr!(
                "{exposure}, so others could replace anything in your home folder, our program too"
            ),
            tr!(
                "if you share this machine, make {} writable by its owner alone",
                exposure.place.display()
            ),
        ),
    })
}

/// The places in the data directory that hold native code, or say which to run.
fn code_in(data: &DataDir) -> Vec<PathBuf> {
    let policies = Policy::all(data).into_iter();
    let compiled = policies.map(|policy| format!("policies/{}/compiled", policy.name));
    let fixed = ["compiled".into(), format!("bin/{NAME}"), "plugins".into()];
    fixed.into_iter().chain(compiled).map(|name| data.folder(&name)).collect()
}

fn exposed(data: &DataDir, exposure: &Exposure) -> Finding {
    let Exposure { place, cause } = exposure;
    let inside = |name| quoted(data.folder(name));
    let afresh = tr!(
        "delete {} and each `compiled` in {}, in case they were changed, and run `{NAME} init` with a fresh copy of the program",
        inside("compiled"),
        inside("policies")
    );
    let fix = match cause {
        Cause::Others(Opening::Everyone | Opening::Group) => {
            let deep = if place.starts_with(RealPath::new(data.path())) { "-R " } else { "" };
            tr!("run `chmod {deep}go-w {}`. Then {afresh}", quoted(place))
        }
        Cause::Others(Opening::Owner(_)) | Cause::Temporary | Cause::Project => tr!(
            "unset INTENT_REVIEW_HOME and XDG_DATA_HOME, or name a folder of your own outside {}. Then run `{NAME} init`",
            place.display()
        ),
    };
    let meanwhile = match Cache::of(data).first_safe_folder() {
        Some(folder) if folder == data.folder("compiled") => String::new(),
        Some(folder) => tr!(" Compiled code is kept in {} instead.", folder.display()),
        None => phrase!(
            " No folder is safe for compiled code, so each hook takes seconds to compile it."
        )
        .into(),
    };
    let detail = tr!(
        "the data directory is not safe: {exposure}.{meanwhile} The installed program and your key could be replaced"
    );
    Finding::problem(Check::Data, detail, fix)
}

/// Tries what every save does, and says so if the project's disk cannot do it.
pub(super) fn examine_disk(root: &Path) -> Option<Finding> {
    try_disk(root, |file, name| fs::hard_link(file, name))
}

fn try_disk(root: &Path, link: impl Fn(&Path, &Path) -> io::Result<()>) -> Option<Finding> {
    let state = root.join(STATE);
    let folder = if state.is_dir() && !state.is_symlink() { &state } else { root };
    let place = folder.display();
    let Ok(file) = NamedTempFile::new_in(folder) else {
        return Some(Finding::warning(
            Check::Disk,
            tr!("cannot write to {place}, so no constraint can be recorded here"),
            phrase!("free some space, or make the folder writable"),
        ));
    };
    let error = tempfile::Builder::new().make_in(folder, |name| link(file.path(), name)).err()?;
    Some(Finding::problem(
        Check::Disk,
        tr!(
            "cannot make a hard link in {place} ({}), so no constraint can be recorded here",
            error.kind()
        ),
        phrase!(
            "move the project to a file system that has hard links. FAT, exFAT and some shared folders have none"
        ),
    ))
}

#[test]
fn a_disk_without_hard_links_is_a_problem_and_trying_it_leaves_nothing() {
    let root = tempfile::tempdir().unwrap();
    assert!(examine_disk(root.path()).is_none());
    let finding = try_disk(root.path(), |_, _| Err(io::ErrorKind::Unsupported.into())).unwrap();
    assert_eq!(finding.level, crate::install::finding::Level::Problem);
    assert!(finding.detail.contains("cannot make a hard link"), "{finding:?}");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
}
