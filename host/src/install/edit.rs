//! Changes to the user's files that can be taken back exactly.
//!
//! For each file that we change, a receipt in the data directory records its earlier text. If the
//! file is still as we left it, removal writes that text back. If it has changed since, or there is
//! no receipt (as in a teammate's clone), only our part is cut out.

use crate::install::machine::Machine;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{self, Setup, require_writable};
use crate::private::digest;
use crate::sys::fs::Mode;
use intent_review_words::tr;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// What we put in one file.
pub(crate) trait Part {
    /// The text with this part in it. `None` stands for no file.
    fn add(&self, path: &Path, text: Option<&str>) -> Result<String>;
    /// The text without this part.
    fn cut(&self, path: &Path, text: &str) -> Result<String>;

    /// Whether this part is what was added to `before`. One file can take several parts: in the home
    /// folder, a project's settings are also the user's, which have the status line.
    fn was_added(&self, path: &Path, before: Option<&str>, now: &str) -> bool {
        let is_in = |text: &str| self.cut(path, text).is_ok_and(|rest| rest != text);
        is_in(now) && !before.is_some_and(is_in)
    }
}

/// A file that is ours alone, unless the user has changed it.
pub(crate) struct WholeFile<'a> {
    pub text: &'a str,
    /// The SHA-256 of the text in each release. A clone of a project may have one of those texts,
    /// and it has no receipt to show that we wrote it.
    pub released: &'a [&'a str],
}

impl WholeFile<'_> {
    fn is_ours(&self, text: &str) -> bool {
        text == self.text || self.released.contains(&digest(text).as_str())
    }
}

impl Part for WholeFile<'_> {
    fn add(&self, _: &Path, text: Option<&str>) -> Result<String> {
        Ok(text.filter(|text| !self.is_ours(text)).unwrap_or(self.text).to_owned())
    }

    fn cut(&self, _: &Path, text: &str) -> Result<String> {
        Ok(if self.is_ours(text) { String::new() } else { text.to_owned() })
    }

    fn was_added(&self, _: &Path, _: Option<&str>, _: &str) -> bool {
        true
    }
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    path: String,
    before: Option<String>,
    after_sha256: String,
    /// How many of the folders above the file we created.
    new_folders: usize,
}

/// A file that has been read and understood. Nothing changes until `add` or `take_out`.
pub(crate) struct Edit {
    path: PathBuf,
    receipt: PathBuf,
    new_folders: usize,
    now: Option<String>,
    without: Option<String>,
    /// The text with our part added. An error is kept for later, because our part may still be
    /// removable from a file that we cannot add it to.
    with: Result<String>,
}

impl Edit {
    pub fn plan(machine: &Machine, path: PathBuf, part: &dyn Part) -> Result<Self> {
        let receipt =
            receipts(machine).join(format!("{}.json", digest(path.as_os_str().as_encoded_bytes())));
        let earlier = read_receipt(&receipt);
        let now = setup::read(&path)?;
        let untouched = earlier.as_ref().filter(|it| {
            now.as_ref().is_some_and(|text| {
                digest(text) == it.after_sha256 && part.was_added(&path, it.before.as_deref(), text)
            })
        });
        let without = match (untouched, &now) {
            (Some(earlier), _) => earlier.before.clone(),
            (None, None) => None,
            (None, Some(text)) => {
                let rest = part.cut(&path, text)?;
                let was_there =
                    path.is_symlink() || earlier.as_ref().is_some_and(|it| it.before.is_some());
                let nothing_left =
                    matches!(rest.split_whitespace().collect::<String>().as_str(), "" | "{}");
                (rest == *text || was_there || !nothing_left).then_some(rest)
            }
        };
        // A shared file is edited in place, which keeps the user's order. A file that an earlier
        // version created is written afresh.
        let with = part.add(
            &path,
            if without.is_none() && untouched.is_some() { None } else { now.as_deref() },
        );
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists()).count();
        let new_folders = earlier.map_or(0, |it| it.new_folders).max(missing);
        Ok(Self { path, receipt, new_folders, now, without, with })
    }

    /// Fails now if `add` would refuse the file.
    pub fn addable(self) -> Result<Self> {
        let with = self.with?;
        if self.now.as_ref() != Some(&with) {
            require_writable(&self.path)?;
        }
        Ok(Self { with: Ok(with), ..self })
    }

    /// Whether the file holds something of ours.
    pub fn is_present(&self) -> bool {
        self.now != self.without
    }

    /// Whether `add` would change nothing.
    pub fn is_current(&self) -> bool {
        self.with.as_ref().ok() == self.now.as_ref()
    }

    pub fn add(self, setup: &Setup, what: &str) -> Result<()> {
        let with = self.with?;
        if self.now.as_ref() == Some(&with) {
            return Ok(());
        }
        require_writable(&self.path)?;
        setup.step(&tr!("add {what}: {}", self.path.display()), || {
            let receipt = Receipt {
                path: self.path.to_string_lossy().into_owned(),
                before: self.without,
                after_sha256: digest(&with),
                new_folders: self.new_folders,
            };
            // The receipt is private, because the user's settings may contain API keys.
            let json =
                serde_json::to_vec(&receipt).map_err(Problem::file(Verb::Write, &self.receipt))?;
            setup::write(&self.receipt, &json, Mode::PRIVATE)?;
            setup::write(&self.path, with.as_bytes(), Mode::ORDINARY)
        })
    }

    /// Returns whether there was anything to take out.
    pub fn take_out(self, setup: &Setup, what: &str) -> Result<bool> {
        if !self.is_present() || setup.spares(&self.path) {
            return Ok(false);
        }
        require_writable(&self.path)?;
        setup.step(&tr!("take out {what}: {}", self.path.display()), || {
            match &self.without {
                Some(text) => setup::write(&self.path, text.as_bytes(), Mode::ORDINARY)?,
                None => {
                    fs::remove_file(&self.path).map_err(Problem::file(Verb::Delete, &self.path))?
                }
            }
            // Failures are ignored. A folder that has other files should stay, and a leftover
            // receipt does no harm.
            for folder in self.path.ancestors().skip(1).take(self.new_folders) {
                fs::remove_dir(folder).ok();
            }
            fs::remove_file(&self.receipt).ok();
            Ok(())
        })?;
        Ok(true)
    }
}

/// The files that we have edited and not yet put back.
pub(crate) fn edited_files(machine: &Machine) -> Vec<PathBuf> {
    let files = fs::read_dir(receipts(machine)).into_iter().flatten().flatten();
    files.filter_map(|file| read_receipt(&file.path())).map(|receipt| receipt.path.into()).collect()
}

fn receipts(machine: &Machine) -> PathBuf {
    machine.data.join("receipts")
}

fn read_receipt(path: &Path) -> Option<Receipt> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
