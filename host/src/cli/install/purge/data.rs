//! Empties the data directory and the spare caches.
//!
//! `INTENT_REVIEW_HOME` may name a folder that has other things in it, even a `bin` or a `sessions`.
//! So only files with the names that we give are deleted, and then the folders that are left empty.

use crate::harness::Host;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{Setup, erase};
use crate::runtime::cache::spare_folders;
use crate::sys::access::{Opening, user_number};
use crate::{DataDir, NAME, private};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use intent_review_words::tr;
use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};
use walkdir::{DirEntry, WalkDir};

/// Patterns as in `.gitignore`. `HASH` begins a digest, and `HOST` is a harness's name.
const OURS: &str = "
    bin/intent-review  versions/*/intent-review  plugins/HOST  seen/HOST.*  unsupported/*
    claims  user-key  standing.json  commands.lock  shelves.lock
    receipts/HASH  notes/HASH  sessions/HASH  copies/HASH  displaced/????-??-??-??????-????
    snapshots/sessions/HASH  snapshots/objects/HASH  snapshots/activity/HASH  snapshots/grown  snapshots/cleaned
    policies/*/pin  policies/*/HASH  policies/*/compiled/HASH  policies/*/compiled/lock
    compiled/HASH  compiled/lock  compiled/.tmp??????  sessions/.tmp??????  receipts/.tmp??????  notes/.tmp??????";
/// What earlier versions kept among the temporary files.
const OURS_IN_TEMPORARY: &str = "HASH  lock";
/// No pattern has more parts than this.
const DEEPEST: usize = 4;

pub(super) fn purge(setup: &Setup, data: &DataDir) -> Result<()> {
    let temporary = env::temp_dir().join(format!("{NAME}-{}", user_number()));
    if temporary.symlink_metadata().is_ok_and(|it| it.is_dir() && Opening::of(&it).is_none()) {
        empty(setup, &temporary, OURS_IN_TEMPORARY)?;
    }
    for folder in spare_folders().iter().filter(|folder| *folder != data.path()) {
        empty(setup, folder, OURS)?;
    }
    empty(setup, data.path(), OURS)?;
    match data.global_config() {
        Some(file) if file.exists() => {
            setup.note(&tr!("kept {}, because it is yours", file.display()))
        }
        Some(file) if file.with_file_name("").ends_with(NAME) => {
            setup.tidy(&file.with_file_name(""))
        }
        _ => {}
    }
    Ok(())
}

fn empty(setup: &Setup, folder: &Path, patterns: &str) -> Result<()> {
    let matcher = matcher(folder, patterns).map_err(Problem::file(Verb::List, folder))?;
    let mut walk = WalkDir::new(folder).min_depth(1).max_depth(DEEPEST).into_iter();
    let mut ours = Vec::new();
    while let Some(entry) = walk.next() {
        let Ok(entry) = entry else { continue };
        let is_folder = entry.file_type().is_dir();
        let is_shared_cache = entry.path_is_symlink() && entry.path() == folder.join("compiled");
        if is_shared_cache || matcher.matched(entry.path(), is_folder).is_ignore() {
            ours.push(entry.into_path());
            if is_folder {
                walk.skip_current_dir();
            }
        } else if is_folder && entry.depth() == 1 && !leads_on(&entry, patterns) {
            walk.skip_current_dir();
        }
    }
    if ours.is_empty() {
        return Ok(());
    }
    let all = ours.iter().flat_map(|path| WalkDir::new(path).follow_root_links(false)).flatten();
    let files = all.filter(|entry| entry.file_type().is_file());
    let bytes: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    let what = tr!("delete our files in {} ({} MB)", folder.display(), bytes.div_ceil(1_000_000));
    setup.step(&what, || {
        ours.iter().try_for_each(|path| erase(path))?;
        remove_empty_folders(folder, patterns);
        let left: BTreeSet<_> = private::newest_first(folder).into_iter().map(|it| it.0).collect();
        left.iter()
            .for_each(|path| setup.note(&tr!("kept {}, which is not only ours", path.display())));
        Ok(())
    })
}

fn matcher(folder: &Path, patterns: &str) -> Result<Gitignore, ignore::Error> {
    let hosts: Vec<_> = Host::ALL.iter().map(|host| host.harness().name()).collect();
    let (hosts, hash) = (format!("{{{}}}", hosts.join(",")), "[0-9a-f]".repeat(16) + "*");
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns.split_whitespace() {
        builder.add_line(
            None,
            &format!("/{}", pattern.replace("HASH", &hash).replace("HOST", &hosts)),
        )?;
    }
    builder.build()
}

/// Whether a pattern begins with this folder.
fn leads_on(entry: &DirEntry, patterns: &str) -> bool {
    first_folders(patterns).any(|name| entry.file_name() == name)
}

fn first_folders(patterns: &str) -> impl Iterator<Item = &str> {
    patterns.split_whitespace().filter_map(|pattern| Some(pattern.split_once('/')?.0))
}

/// Removing a folder fails unless it is empty, so nothing else can be lost here.
fn remove_empty_folders(folder: &Path, patterns: &str) {
    for name in first_folders(patterns).collect::<BTreeSet<_>>() {
        let walk = WalkDir::new(folder.join(name)).follow_root_links(false).contents_first(true);
        walk.into_iter().flatten().for_each(|entry| drop(fs::remove_dir(entry.path())));
    }
    let _ = fs::remove_dir(folder);
}
