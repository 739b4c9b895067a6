//! The searches through folders, which share one budget so that they end soon in any tree.

use super::Worktree;
use super::places::Places;
use crate::exact_path::to_text;
use crate::harness::{self, reading::Source};
use crate::sys::fs::read_file;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use intent_review_rules::{PathSet, composed};
use std::cell::LazyCell;
use std::collections::VecDeque;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// The budget is counted in names listed. These steps take about as long as that many names.
const FOLDER_COST: usize = 30;
const IGNORE_LINE_COST: usize = 10;
const LARGEST_IGNORE_FILE: u64 = 256 << 10;

pub(super) struct Search<'a> {
    places: &'a Places,
    is_thorough: bool,
    left: usize,
    /// This ends a search on a slow disk, where the budget would last too long.
    deadline: Instant,
}

impl<'a> Search<'a> {
    pub fn new(places: &'a Places, is_thorough: bool) -> Self {
        let (left, milliseconds) = if is_thorough { (2_000_000, 2000) } else { (5000, 100) };
        let deadline = Instant::now() + Duration::from_millis(milliseconds);
        Self { places, is_thorough, left, deadline }
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.left = if Instant::now() < self.deadline { self.left.saturating_sub(cost) } else { 0 };
        self.left > 0
    }

    fn list(&mut self, folder: &Path) -> Vec<DirEntry> {
        let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
        let mut entries: Vec<_> = entries.flatten().take(self.left).collect();
        self.spend(entries.len());
        entries.sort_by_cached_key(DirEntry::file_name);
        entries
    }

    /// The files below `start` that match `glob`. A folder that really lies outside `bound` is not
    /// entered, and is listed in place of its files.
    pub fn matching(&mut self, start: &Path, glob: &str, bound: &Path) -> Vec<PathBuf> {
        let set = PathSet::new([format!("/{glob}")]);
        let (mut open, mut entered, mut found) =
            (VecDeque::from([start.to_owned()]), Vec::new(), Vec::new());
        while let Some(folder) = open.pop_front() {
            if !folder.is_dir() || !self.spend(FOLDER_COST) {
                continue;
            }
            let real = self.places.root.resolve(&folder);
            if !real.starts_with(bound) || self.places.is_private(&real) {
                found.extend((folder == start || folder.is_symlink()).then_some(folder));
                continue;
            }
            if folder.is_symlink() && entered.contains(&real) {
                continue;
            }
            entered.push(real);
            for entry in self.list(&folder) {
                let path = entry.path();
                let name = to_text(path.strip_prefix(start).unwrap_or(&path));
                if !entry
                    .file_type()
                    .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && path.is_dir())
                {
                    found.extend(set.matches(&name).then_some(path));
                } else if set.may_match_below(&name) && !is_foreign(&entry) {
                    open.push_back(path);
                }
            }
        }
        found
    }

    /// What the folders below the root have of `wanted`, the shallowest first.
    pub fn nested(&mut self, tree: impl Worktree, wanted: &[Source]) -> Vec<Source> {
        let places = self.places;
        // A home folder is no project, and a Mac asks the user before some of its folders are listed.
        let is_home = places.home.as_ref().is_some_and(|home| home.starts_with(&places.root));
        if is_home && !self.is_thorough {
            return Vec::new();
        }
        let is_harnesses =
            |name: &str| harness::all().any(|it| name.strip_prefix('.') == Some(it.name()));
        let own_outputs = LazyCell::new(|| tree.own_outputs());
        let mut found = Vec::new();
        let mut open = VecDeque::from([(places.root.to_path_buf(), self.ignores_above())]);
        while let Some((folder, mut ignores)) = open.pop_front().filter(|_| self.spend(FOLDER_COST))
        {
            let is_root = folder == *places.root;
            if !is_root {
                let is_output = || {
                    tree.is_output(&folder)
                        && !(self.is_thorough && own_outputs.contains(&places.name(&folder)))
                };
                if is_ignored(&ignores, &folder) || tree.is_apart(&folder) || is_output() {
                    continue;
                }
            }
            let entries = self.list(&folder);
            let names: Vec<_> = entries.iter().map(DirEntry::file_name).collect();
            let has = |name: &str| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
            if !is_root {
                let here = wanted.iter().filter(|it| it.name.split('/').next().is_some_and(has));
                found
                    .extend(here.map(|source| Source { folder: folder.clone(), ..source.clone() }));
            }
            let mut below = entries
                .iter()
                .filter(|entry| {
                    let name = entry.file_name();
                    let name = name.to_string_lossy();
                    entry.file_type().is_ok_and(|kind| kind.is_dir())
                        && !(is_harnesses(&name) || is_home && name.starts_with('.'))
                })
                .peekable();
            if below.peek().is_some() && has(".gitignore") {
                ignores.extend(self.ignore_file(&folder, &folder.join(".gitignore")));
            }
            open.extend(below.map(|entry| (entry.path(), ignores.clone())));
        }
        found
    }

    /// The ignore files that apply from outside the project, the weakest first.
    fn ignores_above(&mut self) -> Vec<Rc<Gitignore>> {
        let Places { root, home, checkout: Some(checkout), .. } = self.places else {
            return Vec::new();
        };
        // Without HOME, the crate would ask the user database, which a static program cannot load.
        let global = home.as_ref().map(|_| GitignoreBuilder::new(&checkout.top).build_global().0);
        let mut ignores: Vec<_> = global.map(Rc::new).into_iter().collect();
        ignores.extend(self.ignore_file(&checkout.top, &checkout.repository.join("info/exclude")));
        let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(&checkout.top));
        for folder in above.collect::<Vec<_>>().into_iter().rev() {
            ignores.extend(self.ignore_file(folder, &folder.join(".gitignore")));
        }
        ignores
    }

    fn ignore_file(&mut self, folder: &Path, file: &Path) -> Option<Rc<Gitignore>> {
        let (bytes, _) = read_file(file, LARGEST_IGNORE_FILE).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches('\u{feff}').lines();
        let mut builder = GitignoreBuilder::new(folder);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            self.spend(IGNORE_LINE_COST).then_some(())?;
            // Git also passes over a line that it cannot read.
            let _ = builder.add_line(None, &composed(line));
        }
        builder.build().ok().map(Rc::new)
    }
}

fn is_ignored(ignores: &[Rc<Gitignore>], folder: &Path) -> bool {
    let folder = folder.to_string_lossy();
    let folder = composed(&folder);
    let mut verdicts = ignores.iter().rev().map(|file| file.matched(&*folder, true));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

/// Whether a folder holds other people's packages or another worktree.
fn is_foreign(folder: &DirEntry) -> bool {
    folder.file_name() == "node_modules"
        || !folder.path().is_symlink() && folder.path().join(".git").exists()
}
