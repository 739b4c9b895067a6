//! Keeps a project's state through `git clean -fdx` and `git stash -a`.
//!
//! Both leave a nested repository alone. So each folder in `.intent-review/` gets a guard, which is
//! a `.git` with just enough in it for git to take the folder for a repository.
//!
//! They do take `.intent-review/.gitignore`, and `git add -A` fails on a guarded folder that is not
//! ignored. So a guard is made only once the repository's `info/exclude` ignores its folder too.

use crate::path::RealPath;
use crate::roots::{Checkout, STATE};
use crate::sys::fs::{flush, private_folders, read_file};
use crate::{lock, private};
use ignore::gitignore::GitignoreBuilder;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXCLUDED: [&str; 2] = ["**/.intent-review/*", "!**/.intent-review/config.toml"];
const OWN_IGNORE: &str = "*\n!config.toml\n";
/// Git looks for `HEAD`, so that comes last. Being bare keeps editors from opening the folder as a
/// working tree.
const GUARD_FILES: [(&str, &str); 2] = [
    ("config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"),
    ("HEAD", "ref: refs/heads/none\n"),
];
const GUARD_FOLDERS: [&str; 2] = ["objects", "refs"];
const LONGEST_IGNORE_FILE: u64 = 16 << 20;
const PATIENCE: Duration = Duration::from_secs(1);

/// Guards whatever state the project has. What fails is tried again by the next call.
pub(crate) fn guard(root: &RealPath) {
    let _ = try_to_guard(root);
}

fn try_to_guard(root: &RealPath) -> io::Result<()> {
    let state = root.join(STATE);
    let Some((checkout, _)) = Checkout::of_project(root) else { return Ok(()) };
    let mut folders = folders_in(&state)?;
    if folders.is_empty() || !checkout.own.join("HEAD").exists() {
        return Ok(());
    }
    let exclude = checkout.repository.join("info/exclude");
    folders.retain(|folder| !is_guarded(folder));
    if !folders.is_empty() || !has_our_lines(&text_of(&exclude).unwrap_or_default()) {
        let _turn = add_our_lines(&exclude)?;
        for folder in folders.iter().filter(|folder| !is_guarded(folder)) {
            if stays_ignored(folder, &checkout.top, &exclude) {
                make_guard(folder)?;
            }
        }
    }
    restore_own_ignore(&state, &checkout)
}

/// No symlink is followed, because a cloned repository may have brought one.
fn folders_in(state: &Path) -> io::Result<Vec<PathBuf>> {
    if state.is_symlink() {
        return Ok(Vec::new());
    }
    let is_folder = |entry: &fs::DirEntry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && entry.file_name() != ".git"
    };
    Ok(fs::read_dir(state)?.flatten().filter(is_folder).map(|entry| entry.path()).collect())
}

fn is_guarded(folder: &Path) -> bool {
    let about = |name| folder.join(".git").join(name).metadata();
    GUARD_FOLDERS.iter().all(|name| about(*name).is_ok())
        && GUARD_FILES.iter().all(|(name, _)| about(*name).is_ok_and(|it| it.len() > 0))
}

fn make_guard(folder: &Path) -> io::Result<()> {
    let guard = folder.join(".git");
    if guard.is_symlink() {
        return Ok(());
    }
    for name in GUARD_FOLDERS {
        private_folders().recursive(true).create(guard.join(name))?;
    }
    for (name, text) in GUARD_FILES {
        let path = guard.join(name);
        if !path.metadata().is_ok_and(|about| about.len() > 0) {
            private::draft(&path, text.as_bytes())?.persist(&path)?;
        }
    }
    Ok(())
}

fn text_of(file: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&read_file(file, LONGEST_IGNORE_FILE)?.0).into_owned())
}

fn has_our_lines(exclude: &str) -> bool {
    EXCLUDED.iter().all(|ours| exclude.lines().any(|line| line.trim_end() == *ours))
}

/// Whether a repository's `info/exclude` has our lines.
pub(crate) fn is_in(exclude: &Path) -> bool {
    text_of(exclude).is_ok_and(|text| has_our_lines(&text))
}

/// Leaves every other byte of the file as it is.
pub(crate) fn take_our_lines_out(exclude: &Path) -> io::Result<()> {
    let _turn = lock::acquire(File::open(exclude)?, PATIENCE)?;
    let (bytes, about) = read_file(exclude, LONGEST_IGNORE_FILE)?;
    let is_ours =
        |line: &[u8]| EXCLUDED.iter().any(|ours| line.trim_ascii_end() == ours.as_bytes());
    let rest: Vec<_> =
        bytes.split_inclusive(|byte| *byte == b'\n').filter(|it| !is_ours(it)).collect();
    let real = exclude.canonicalize()?;
    let draft = private::draft(&real, &rest.concat())?;
    draft.as_file().set_permissions(about.permissions())?;
    Ok(draft.persist(real).map(drop)?)
}

/// Returns the file, locked.
fn add_our_lines(exclude: &Path) -> io::Result<File> {
    exclude.parent().map_or(Ok(()), fs::create_dir_all)?;
    if exclude.metadata().is_ok_and(|about| !about.is_file()) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let file = File::options().append(true).create(true).open(exclude)?;
    let mut file = lock::acquire(file, PATIENCE)?;
    let text = text_of(exclude)?;
    if !has_our_lines(&text) {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let lines = format!("{gap}{}\n", EXCLUDED.join("\n"));
        let length = file.metadata()?.len();
        // Half a line would be a pattern that ignores something else.
        file.write_all(lines.as_bytes()).inspect_err(|_| drop(file.set_len(length)))?;
        flush(&file)?;
    }
    Ok(file)
}

/// Whether git ignores `folder` even without our `.gitignore`. The project's own `.gitignore`
/// outranks `info/exclude`, and may bring every folder back with a line such as `!*/`.
fn stays_ignored(folder: &Path, top: &Path, exclude: &Path) -> bool {
    let above = folder.ancestors().skip(2).take_while(|each| each.starts_with(top));
    let files = above.map(|each| (each, each.join(".gitignore"))).chain([(top, exclude.into())]);
    let texts: Vec<_> =
        files.filter_map(|(base, file)| Some((base, text_of(&file).ok()?))).collect();
    // Compiling a long list takes milliseconds, and most lists bring nothing back.
    let ruling = |path: &Path, start: &str| {
        texts.iter().find_map(|(base, text)| {
            let mut rules = GitignoreBuilder::new(base);
            for line in text.lines().filter(|line| line.starts_with(start)) {
                // Git skips a pattern that it cannot read, too.
                let _ = rules.add_line(None, line);
            }
            let rules = rules.build().ok()?;
            let found = rules.matched(path, true);
            (!found.is_none()).then(|| found.is_ignore())
        })
    };
    ruling(folder, "!").is_none()
        || folder.ancestors().take(2).any(|path| ruling(path, "") == Some(true))
}

/// Brings back the `.gitignore` that `git clean` took, for tools that do not read `info/exclude`.
/// A stash may hold that file too, and `git stash pop` would then fail.
fn restore_own_ignore(state: &Path, checkout: &Checkout) -> io::Result<()> {
    let file = state.join(".gitignore");
    let signs_of_a_stash = ["refs/stash", "logs/refs/stash", "reftable"];
    let is_there = |path: &Path| path.symlink_metadata().is_ok();
    if is_there(&file) || signs_of_a_stash.iter().any(|it| is_there(&checkout.repository.join(it)))
    {
        return Ok(());
    }
    private::draft(&file, OWN_IGNORE.as_bytes())?.persist_noclobber(&file)?;
    Ok(())
}
