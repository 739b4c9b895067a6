//! Asks the file system which spellings of a name it takes for one, and which of them it has stored.
//!
//! A Mac's disk finds `data` under `DATA` too, and decomposed Hangul under the composed name. So do some disks on
//! Linux, and not every Mac's ignores case. On a disk that tells names apart, each question here costs a look-up or two.

use intent_review_rules::Casing;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};
use unicode_normalization::UnicodeNormalization;

/// Nearly every project has one of these, so its folder need not be listed.
const USUAL_NAMES: [&str; 2] = [".intent-review", ".git"];

/// How names are compared in `folder`. If it is missing or empty, the folder above it answers. Nothing is written.
pub(crate) fn casing(folder: &Path) -> Casing {
    Casing::ignored_if(folder.ancestors().find_map(ignores_case).unwrap_or(false))
}

fn ignores_case(folder: &Path) -> Option<bool> {
    let usual = USUAL_NAMES.into_iter().find(|name| has(folder, name)).map(str::to_owned);
    let any = || {
        let mut texts = names(folder).filter_map(|name| name.into_string().ok());
        texts.find(|name| in_other_case(name) != *name)
    };
    let other = in_other_case(&usual.or_else(any)?);
    // A disk that tells the two apart may have both.
    Some(has(folder, &other) && names(folder).all(|name| name != *other))
}

/// Finds the stored spellings of paths. It lists each folder at most once, so keep it only for one job.
#[derive(Default)]
pub(crate) struct StoredNames(RefCell<HashMap<PathBuf, BTreeSet<OsString>>>);

impl StoredNames {
    /// The path `inside` a folder, with each name that exists spelled as a listing has it.
    pub fn path(&self, folder: &Path, inside: &Path) -> PathBuf {
        inside.iter().fold(PathBuf::new(), |above, name| {
            let stored = self.other(&folder.join(&above), name);
            above.join(stored.as_deref().unwrap_or(name))
        })
    }

    /// The stored spelling of `name`, if the name leads to an entry of `folder` that is spelled otherwise.
    pub fn other(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let text = name.to_str().filter(|name| has_another_spelling(folder, name))?;
        let mut listings = self.0.borrow_mut();
        let listing = listings.entry(folder.to_owned()).or_insert_with(|| names(folder).collect());
        if listing.contains(name) {
            return None;
        }
        // A disk that heeds case may still ignore composition, and have the name in two cases.
        [Casing::Matters, Casing::Ignored].into_iter().find_map(|casing| {
            let is_same = |own: &&OsString| own.to_str().is_some_and(|own| casing.same(own, text));
            listing.iter().find(is_same).cloned()
        })
    }

    /// Renames each part of the path `inside` a folder that is stored under another spelling.
    pub fn respell(&self, folder: &Path, inside: &Path) -> io::Result<()> {
        let mut folder = folder.to_owned();
        for name in inside {
            if let Some(stored) = self.other(&folder, name) {
                fs::rename(folder.join(&stored), folder.join(name))?;
                // Some disks take such a rename for no change, so the folder must be listed again.
                self.0.borrow_mut().remove(&folder);
            }
            folder.push(name);
        }
        Ok(())
    }
}

/// An absolute path as it is stored. It goes upwards only as far as the disk takes one spelling for another.
pub(crate) fn as_stored(path: &Path) -> PathBuf {
    let is_exact = |part: &&Path| {
        let name = part.file_name().and_then(OsStr::to_str);
        part.parent().zip(name).is_some_and(|(folder, name)| {
            other_spellings(name).next().is_some()
                && !has_another_spelling(folder, name)
                && has(folder, name)
        })
    };
    let exact = path.ancestors().find(is_exact).unwrap_or(Path::new("/"));
    match path.strip_prefix(exact) {
        Ok(rest) if !rest.as_os_str().is_empty() => {
            exact.join(StoredNames::default().path(exact, rest))
        }
        _ => path.to_owned(),
    }
}

/// Whether the name leads to something, and so does another spelling of it.
fn has_another_spelling(folder: &Path, name: &str) -> bool {
    other_spellings(name).any(|other| has(folder, &other)) && has(folder, name)
}

fn other_spellings(name: &str) -> impl Iterator<Item = String> {
    let forms = (!name.is_ascii()).then(|| [name.nfc().collect(), name.nfd().collect()]);
    let all = std::iter::once(in_other_case(name)).chain(forms.into_iter().flatten());
    all.filter(move |other| other != name)
}

/// Disks disagree about some letters outside ASCII, so those are changed only if there are no others.
fn in_other_case(name: &str) -> String {
    let changes =
        [str::to_ascii_uppercase, str::to_ascii_lowercase, str::to_lowercase, str::to_uppercase];
    let other = changes.into_iter().map(|change| change(name)).find(|other| other != name);
    other.unwrap_or_else(|| name.to_owned())
}

fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

fn names(folder: &Path) -> impl Iterator<Item = OsString> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name())
}
