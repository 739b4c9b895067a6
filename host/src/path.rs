//! Path types that say how far a path has been normalised.
//!
//! A harness may write one folder as `/work/app`, `/work//app/./` or `.`. An [`AbsolutePath`] gives
//! those one spelling without asking the disk. A [`RealPath`] has its symlinks resolved as well,
//! so it can identify a project.

use crate::spelling;
use serde::{Deserialize, Serialize};
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

/// Linux follows this many symlinks in one path.
const MOST_LINKS: u32 = 40;
/// The system accepts no longer path, in bytes.
const LONGEST_PATH: usize = 4096;

/// An absolute path with no `.` and no doubled or final separator.
///
/// It keeps `..`, because what that means after a symlink depends on the disk.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct AbsolutePath(PathBuf);

impl AbsolutePath {
    /// A relative or empty path is taken from the current folder.
    pub(crate) fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self(start_of(path).join(path).components().collect())
    }
}

/// An absolute path with every symlink resolved, as far as the path exists.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct RealPath(PathBuf);

impl RealPath {
    /// This follows a dangling symlink too, because writing to one creates its target.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self(resolve_from(start_of(path), path, &mut { MOST_LINKS }))
    }

    /// Resolves `path`. If it lies inside `self`, the disk is not asked about that part again.
    pub fn resolve(&self, path: &Path) -> Self {
        match path.strip_prefix(self) {
            Ok(inside) => Self(resolve_from(self.0.clone(), inside, &mut { MOST_LINKS })),
            Err(_) => Self::new(path),
        }
    }

    /// The same path with its names spelled as the disk has stored them. See [`spelling`].
    pub fn spelled_as_stored(&self) -> Self {
        Self(spelling::as_stored(self))
    }

    /// This path and each folder above it, the innermost first.
    pub fn upwards(&self) -> impl Iterator<Item = Self> {
        self.0.ancestors().map(|folder| Self(folder.to_owned()))
    }
}

macro_rules! usable_as_path {
    ($($name:ident),*) => {$(
        impl Deref for $name {
            type Target = Path;

            fn deref(&self) -> &Path {
                &self.0
            }
        }

        impl AsRef<Path> for $name {
            fn as_ref(&self) -> &Path {
                &self.0
            }
        }
    )*};
}

usable_as_path!(AbsolutePath, RealPath);

/// A path in the form that the component takes, which is text.
pub(crate) fn to_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn start_of(path: &Path) -> PathBuf {
    if path.is_absolute() { PathBuf::new() } else { env::current_dir().unwrap_or_default() }
}

fn resolve_from(mut real: PathBuf, path: &Path, links_left: &mut u32) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                // Asking about every part of an overlong path would take quadratic time.
                let may_exist = real.as_os_str().len() < LONGEST_PATH;
                if may_exist
                    && *links_left > 0
                    && let Ok(target) = fs::read_link(&real)
                {
                    *links_left -= 1;
                    real.pop();
                    real = resolve_from(real, &target, links_left);
                }
            }
        }
    }
    real
}
