//! The copies of protected files that the first release's component asks for. Each is named by the
//! SHA-256 of its contents. Today's component uses `tree/`, which can restore these too.
//!
//! A file named `<digest>.mode` beside each copy has the permissions to restore a deleted file
//! with.

use crate::sys::fs::{Mode, flush, read_file};
use crate::{DataDir, private};
use anyhow::{Context, Result, ensure};
use intent_review_words::{phrase, tr};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

const LARGEST_FILE: u64 = 64 << 20;
const LARGEST_TOTAL: u64 = 2 << 30;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(crate) struct Copies {
    folder: PathBuf,
    grown: bool,
}

impl Copies {
    pub fn of(data: &DataDir) -> Self {
        Self { folder: data.folder("copies"), grown: false }
    }

    pub fn path(&self, digest: &str) -> PathBuf {
        self.folder.join(digest)
    }

    /// The permissions that the copied file had.
    pub fn mode(&self, digest: &str) -> Option<Mode> {
        Mode::from_text(&fs::read_to_string(self.path(digest).with_extension("mode")).ok()?)
    }

    /// Keeps a copy of the file at `path`, and returns the digest that names the copy.
    pub fn keep(&mut self, path: &Path) -> Result<String> {
        let (bytes, about) = read_file(path, LARGEST_FILE)?;
        let digest = private::digest(&bytes);
        let copy = self.folder.join(&digest);
        let kept = if copy.metadata().is_ok_and(|kept| kept.len() == bytes.len() as u64) {
            private::touch(&copy)
        } else {
            self.grown = true;
            private::write(&copy, &bytes)
        };
        kept.with_context(|| tr!("cannot write to {}", self.folder.display()))?;
        let mode = copy.with_extension("mode");
        let _ = private::draft(&mode, Mode::of(&about).to_text().as_bytes())
            .map(|draft| draft.persist(&mode));
        Ok(digest)
    }

    /// Restores a copy to `path`. Returns where the changed version was moved, or an empty string
    /// if the file had been deleted.
    pub fn put_back(&self, path: &Path, digest: &str) -> Result<String> {
        // The digest comes from the project's state, which anyone may have written.
        ensure!(
            digest.bytes().all(|byte| byte.is_ascii_hexdigit()),
            tr!("{digest:?} does not name a copy")
        );
        let copy = self.folder.join(digest);
        let (bytes, _) =
            read_file(&copy, LARGEST_FILE).context(phrase!("the copy is no longer there"))?;
        ensure!(private::digest(&bytes) == digest, tr!("the copy {} is damaged", copy.display()));

        let present = path.symlink_metadata().ok();
        let kept_mode = || self.mode(digest);
        let mode =
            present.as_ref().filter(|about| about.is_file()).map(Mode::of).or_else(kept_mode);
        let folder = path.parent().context(phrase!("the path names no file"))?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        draft.write_all(&bytes)?;
        draft.as_file().set_permissions(mode.unwrap_or(Mode::PRIVATE).permissions())?;
        flush(draft.as_file())?;

        // Whatever is at `path` is moved aside. That way nothing is lost, and a symlink is not
        // written through.
        let aside = present.map(|_| fresh_name(path));
        if let Some(aside) = &aside {
            fs::rename(path, aside)
                .with_context(|| tr!("cannot move the changed version to {}", aside.display()))?;
        }
        draft.persist(path)?;
        Ok(aside.unwrap_or_default().to_string_lossy().into_owned())
    }

    /// Deletes the copies that were last kept over 30 days ago, and then the oldest ones until the
    /// rest fit in the size limit.
    pub fn prune(&self) {
        let mut total = 0;
        for (path, about) in private::newest_first(&self.folder) {
            total += about.len();
            if private::is_older(&about, KEPT_FOR) || total > LARGEST_TOTAL {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// Pruning happens once at the end, however many files a call has kept.
impl Drop for Copies {
    fn drop(&mut self) {
        if self.grown {
            self.prune();
        }
    }
}

/// The first free name among `PATH.changed`, `PATH.changed-2` and so on.
pub(crate) fn fresh_name(path: &Path) -> PathBuf {
    let mut name = path.with_added_extension("changed");
    for number in 2.. {
        if name.symlink_metadata().is_err() {
            break;
        }
        name = path.with_added_extension(format!("changed-{number}"));
    }
    name
}
