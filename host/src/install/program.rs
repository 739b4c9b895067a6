//! The copies of the program that hooks run.

use crate::install::machine::{Machine, finish, is_executable, quoted};
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{self, Setup};
use crate::sys::fs::{Mode, symlink};
use crate::{NAME, VERSION, private};
use intent_review_words::{phrase, tr};
use std::fs;
use std::path::{Path, PathBuf};

/// The link that always leads to the copy installed last.
pub(crate) fn current(machine: &Machine) -> PathBuf {
    machine.data.join("bin").join(NAME)
}

/// Returns the running program's bytes, and the path for its copy. Two builds from git may share a
/// version number, so the folder's name includes a hash. No build ever replaces another's copy.
pub(crate) fn this_build(machine: &Machine) -> Result<(Vec<u8>, PathBuf)> {
    let bytes = fs::read(&machine.program).map_err(Problem::file(Verb::Read, &machine.program))?;
    let folder = format!("{VERSION}-{:.8}", private::digest(&bytes));
    Ok((bytes, machine.data.join("versions").join(folder).join(NAME)))
}

/// Copies the program, has the copy compile its component, and only then points the link at it.
pub(crate) fn install(setup: &Setup) -> Result<PathBuf> {
    let machine = setup.machine;
    let (bytes, copy) = this_build(machine)?;
    if !is_executable(&copy) || fs::read(&copy).is_ok_and(|found| found != bytes) {
        setup.step(&tr!("copy the program to {}", copy.display()), || {
            let folder = copy.with_file_name("");
            private::create_folder(&folder).map_err(Problem::file(Verb::Create, &folder))?;
            // A damaged copy is deleted first, or the new one would inherit its permissions.
            fs::remove_file(&copy).ok();
            setup::write(&copy, &bytes, Mode::EXECUTABLE)
        })?;
    }
    setup.step(phrase!("compile the component, unless that is done"), || {
        finish(&mut machine.command(&copy.to_string_lossy(), &["component", "compile"])?).map(drop)
    })?;
    let link = current(machine);
    if fs::read_link(&link).ok().as_ref() != Some(&copy) {
        setup.step(&tr!("point {} at it", link.display()), || {
            point(&link, &copy).map_err(Problem::file(Verb::Write, &link))
        })?;
    }
    Ok(copy)
}

/// Replaces the link by renaming, so that no hook ever finds it missing.
fn point(link: &Path, target: &Path) -> std::io::Result<()> {
    let folder = link.with_file_name("");
    private::create_folder(&folder)?;
    tempfile::Builder::new().make_in(folder, |path| symlink(target, path))?.persist(link)?;
    Ok(())
}

/// Tells the user how to put `intent-review` on PATH. Returns `None` if it is there already.
pub(crate) fn path_advice(machine: &Machine) -> Option<String> {
    // `npm exec` puts the program on PATH for that one command.
    let lasting = machine
        .on_path(NAME)
        .any(|file| !file.ends_with(Path::new("node_modules/.bin").join(NAME)));
    let folder = quoted(machine.data.join("bin"));
    (!lasting).then(|| tr!("add this line to your shell's profile: export PATH={folder}:\"$PATH\""))
}
