//! The file behind one shelf.

use crate::path::RealPath;
use crate::private;
use crate::sys::fs::{Mode, flush, read_file};
use intent_review_tree::Held;
use intent_review_words::{phrase, tr};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

pub(super) enum ShelfFile {
    /// Only the component writes it, and only this user can read it.
    Private(PathBuf),
    /// The user edits it too, and may have linked it to a repository of dotfiles.
    Edited(PathBuf),
}

impl ShelfFile {
    pub fn path(&self) -> &Path {
        let (Self::Private(path) | Self::Edited(path)) = self;
        path
    }

    fn most_bytes(&self) -> u64 {
        match self {
            Self::Private(_) => 32 << 20,
            Self::Edited(_) => 1 << 20,
        }
    }

    pub fn held(&self) -> Held {
        match self.read() {
            Ok(text) => text.map_or(Held::Nothing, Held::Text),
            Err(error) => Held::Unreadable(error.to_string()),
        }
    }

    pub fn read(&self) -> io::Result<Option<String>> {
        match read_file(self.path(), self.most_bytes()) {
            Ok((bytes, _)) => String::from_utf8(bytes)
                .map(Some)
                .map_err(|_| io::Error::other(phrase!("it is not UTF-8"))),
            Err(error)
                if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Err(error)
            }
            Err(_) if self.path().is_symlink() => {
                Err(io::Error::other(phrase!("it is a symbolic link that leads nowhere")))
            }
            Err(_) => Ok(None),
        }
    }

    /// Replaces the file in one step. The new text is on the disk when this returns.
    pub fn write(&self, text: &str) -> io::Result<()> {
        if text.len() as u64 > self.most_bytes() {
            let most = self.most_bytes() >> 20;
            return Err(io::Error::other(tr!("it would be larger than {most} MiB")));
        }
        let real = RealPath::new(self.path());
        let new_folders = real.ancestors().skip(1).take_while(|each| !each.exists()).count();
        match self {
            Self::Private(_) => private::write(&real, text.as_bytes())?,
            Self::Edited(_) => write_keeping_mode(&real, text)?,
        }
        for folder in real.ancestors().skip(1).take(1 + new_folders) {
            // Not every file system can sync a folder.
            let _ = File::open(folder).and_then(flush);
        }
        Ok(())
    }
}

fn write_keeping_mode(real: &RealPath, text: &str) -> io::Result<()> {
    let old = real.metadata().map(|about| about.permissions()).ok();
    // A rename would ignore a read-only bit that someone set on purpose.
    if old.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other(phrase!("it is read-only")));
    }
    let folder = real.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().permissions(Mode::ORDINARY.permissions()).tempfile_in(folder)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old)?;
    }
    draft.write_all(text.as_bytes())?;
    flush(draft.as_file())?;
    Ok(draft.persist(real).map(drop)?)
}
