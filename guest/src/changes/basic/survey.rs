//! Finds the files that rules name.

use crate::facts::{Facts, MAX_ENTRIES};
use crate::state::Watch;
use intent_review_rules::{Disk, PathSet, PlaceKind};

pub const MAX_FILES: usize = 500;
const MAX_FOLDERS: usize = 100;
const DEPTH: u32 = 32;

/// Paths are relative to the project root.
pub struct Survey {
    pub files: Vec<String>,
    /// Folders in which more protected files may appear.
    pub folders: Vec<String>,
    /// A limit was reached.
    pub incomplete: bool,
}

impl Survey {
    pub fn as_known(watch: &Watch) -> Self {
        let files = watch.files.iter().map(|file| file.path.clone()).collect();
        let folders = watch.folders.iter().map(|(path, _)| path.clone()).collect();
        Self { files, folders, incomplete: false }
    }

    pub fn new(sets: &[PathSet], watch: &Watch, facts: &Facts) -> Self {
        let is_protected = |path: &str| sets.iter().any(|set| set.matches(path));
        let mut survey = Self { folders: Vec::new(), ..Self::as_known(watch) };
        survey.files.retain(|path| is_protected(path));
        let (mut folders, mut seen) = (Vec::new(), Vec::new());
        // Files that are named come first, so that no large folder crowds them out.
        for base in sets.iter().flat_map(PathSet::bases) {
            let base = base.trim_end_matches('/').to_owned();
            if seen.contains(&base) {
                continue;
            }
            seen.push(base.clone());
            match facts.locate(&facts.absolute(&base)).map(|place| place.kind) {
                Some(PlaceKind::File) => survey.add_file(base),
                Some(PlaceKind::Folder) => folders.push(base),
                _ => survey.add_folder(base),
            }
        }
        for base in folders {
            let list = |depth| facts.listing(&facts.absolute(&base), depth).unwrap_or_default();
            let all = list(DEPTH);
            let is_cut = all.len() >= MAX_ENTRIES as usize;
            survey.incomplete |= is_cut;
            survey.add_folder(base.clone());
            // Where the listing was cut short, what people name is most likely near the top.
            for entry in if is_cut { list(2) } else { &[] }.iter().chain(all) {
                let path = if base.is_empty() { entry.clone() } else { format!("{base}/{entry}") };
                match path.strip_suffix('/') {
                    Some(folder) if !base.is_empty() || is_protected(&format!("{path}*")) => {
                        survey.add_folder(folder.to_owned())
                    }
                    None if is_protected(&path) => survey.add_file(path),
                    _ => {}
                }
            }
        }
        survey
    }

    fn add_file(&mut self, path: String) {
        if !self.files.contains(&path) {
            self.incomplete |= self.files.len() >= MAX_FILES;
            self.files.push(path);
            self.files.truncate(MAX_FILES);
        }
    }

    /// Every build changes the project's own folder, so that one is not watched.
    fn add_folder(&mut self, path: String) {
        if !path.is_empty() && self.folders.len() < MAX_FOLDERS && !self.folders.contains(&path) {
            self.folders.push(path);
        }
    }
}
