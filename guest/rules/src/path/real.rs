//! Real paths. Every character in one stands for itself.

use super::{Casing, composed, join, name, parent, resolve, segments, tidied};

/// An absolute path with no `.`, `..` or trailing slash. Its names keep their bytes, so the disk can be asked about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AbsPath(String);

impl AbsPath {
    pub fn new(path: &str) -> Self {
        Self(resolve("/", path))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn name(&self) -> &str {
        name(&self.0)
    }

    /// `None` for the root of the disk.
    pub fn parent(&self) -> Option<Self> {
        (self.0 != "/").then(|| Self(parent(&self.0).to_owned()))
    }

    pub fn join(&self, path: &RelPath) -> Self {
        self.resolve(&path.0)
    }

    /// Where a relative or absolute spelling leads from this folder.
    pub fn resolve(&self, spelling: &str) -> Self {
        Self(resolve(&self.0, spelling))
    }

    /// This path from `folder`, if it is that folder or lies in it.
    pub fn relative_to(&self, folder: &Self) -> Option<RelPath> {
        self.relative_as(folder, Casing::Matters)
    }

    pub fn relative_as(&self, folder: &Self, casing: Casing) -> Option<RelPath> {
        casing.within(&folder.0, &self.0).map(RelPath::new)
    }
}

/// A path from the root of the project or of another folder, in composed form. The root itself is the empty path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RelPath(String);

impl RelPath {
    pub fn new(path: &str) -> Self {
        Self(tidied(&composed(path)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it lies in a folder below the root.
    pub fn is_nested(&self) -> bool {
        self.0.contains('/')
    }

    pub fn name(&self) -> &str {
        name(&self.0)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        segments(&self.0)
    }

    pub fn parent(&self) -> Self {
        Self(parent(&self.0).to_owned())
    }

    pub fn join(&self, path: &Self) -> Self {
        Self(join(&self.0, &path.0))
    }

    /// This path from `folder`, if it is that folder or lies in it.
    pub fn relative_as(&self, folder: &Self, casing: Casing) -> Option<Self> {
        casing.within(&folder.0, &self.0).map(|rest| Self(rest.to_owned()))
    }
}

/// A path in the project, and whether it is known to be a folder.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: RelPath,
    pub is_folder: bool,
}

impl Entry {
    pub fn file(path: RelPath) -> Self {
        Self { path, is_folder: false }
    }

    /// Reads one name from a listing of `folder`. A listing ends each folder's name with a slash.
    pub fn listed(folder: &RelPath, name: &str) -> Self {
        Self { path: folder.join(&RelPath::new(name)), is_folder: name.ends_with('/') }
    }

    /// The absolute path for a message, with a slash after a folder's name.
    pub fn shown(&self, root: &str) -> String {
        join(root, self.path.as_str()) + if self.is_folder { "/" } else { "" }
    }
}
