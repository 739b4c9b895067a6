//! The component's only capability: the part of `wasi:filesystem` that it calls, confined to
//! `.intent-review/` by cap-std.

use super::bindings::wasi::filesystem::{preopens, types};
use crate::sys;
use crate::sys::fs::Cause;
use anyhow::{Context, bail};
use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt};
use cap_std::fs::{Dir, OpenOptions, ReadDir};
use intent_review_words::tr;
use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use types::{DescriptorFlags, DescriptorType, DirectoryEntry, ErrorCode, OpenFlags, PathFlags};
use wasmtime::component::{Resource, ResourceTable};

/// One `read` returns at most this many bytes. The component reads again for the rest.
const LONGEST_READ: u64 = 16 << 20;

pub enum Descriptor {
    Root,
    Folder(Dir),
    /// An open file, and the length that it had when it was opened.
    File(File, u64),
}

/// A listing in progress. It is `None` for a state folder that does not exist yet.
pub struct Entries(Option<ReadDir>);

/// The outer error traps the component, and means that it used a handle that does not exist.
type Reply<T> = wasmtime::Result<Result<T, ErrorCode>>;

pub(super) struct Filesystem {
    path: PathBuf,
    /// This is empty until the folder exists. The first write creates the folder, so that merely
    /// looking at a project leaves nothing in it.
    root: OnceCell<Dir>,
    may_create: bool,
    /// Whether the component has saved a file, by linking or renaming it to its final name.
    pub(super) saved: Cell<bool>,
    handles: ResourceTable,
}

impl Filesystem {
    pub(super) fn open(path: PathBuf, may_create: bool) -> anyhow::Result<Self> {
        let this = Self {
            path,
            root: OnceCell::new(),
            may_create,
            saved: Cell::new(false),
            handles: ResourceTable::new(),
        };
        match this.root(false) {
            Err(_) if this.path.is_symlink() => {
                bail!(tr!("{} is a symbolic link, and must be a real folder", this.path.display()))
            }
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(error).with_context(|| tr!("cannot open {}", this.path.display()))
            }
            _ => Ok(this),
        }
    }

    fn root(&self, writing: bool) -> io::Result<&Dir> {
        if let Some(root) = self.root.get() {
            return Ok(root);
        }
        if writing && self.may_create {
            match sys::fs::private_folders().create(&self.path) {
                // The project folder is synced too, or a crash could lose the new folder and
                // everything saved in it.
                Ok(()) => drop(File::open(self.path.join("..")).and_then(sys::fs::sync)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        let opened = sys::fs::open_real_folder(&self.path)?;
        Ok(self.root.get_or_init(|| opened))
    }

    fn folder<'a>(&'a self, descriptor: &'a Descriptor, writing: bool) -> io::Result<&'a Dir> {
        match descriptor {
            Descriptor::Root => self.root(writing),
            Descriptor::Folder(folder) => Ok(folder),
            Descriptor::File(..) => Err(ErrorKind::NotADirectory.into()),
        }
    }

    fn within<T>(
        &self,
        at: &Resource<Descriptor>,
        writing: bool,
        act: impl FnOnce(&Dir) -> io::Result<T>,
    ) -> Reply<T> {
        Ok(self.folder(self.handles.get(at)?, writing).and_then(act).map_err(error_code))
    }

    fn on_file<T>(
        &self,
        at: &Resource<Descriptor>,
        act: impl FnOnce(&File, u64) -> io::Result<T>,
    ) -> Reply<T> {
        Ok(match self.handles.get(at)? {
            Descriptor::File(file, length) => act(file, *length).map_err(error_code),
            _ => Err(ErrorCode::IsDirectory),
        })
    }

    fn put_in_place(
        &self,
        from: &Resource<Descriptor>,
        to: &Resource<Descriptor>,
        act: impl FnOnce(&Dir, &Dir) -> io::Result<()>,
    ) -> Reply<()> {
        let to = self.handles.get(to)?;
        let outcome = self.within(from, false, |from| act(from, self.folder(to, false)?))?;
        Ok(outcome.inspect(|()| self.saved.set(true)))
    }

    fn hand_out<T: Send + 'static>(&mut self, opened: Result<T, ErrorCode>) -> Reply<Resource<T>> {
        Ok(match opened {
            Ok(opened) => Ok(self.handles.push(opened)?),
            Err(code) => Err(code),
        })
    }
}

fn open(folder: &Dir, path: &str, how: &OpenOptions) -> io::Result<Descriptor> {
    let file = folder.open_with(path, how)?.into_std();
    let about = file.metadata()?;
    if about.is_dir() {
        Ok(Descriptor::Folder(Dir::from_std_file(file)))
    } else if about.is_file() {
        Ok(Descriptor::File(file, about.len()))
    } else {
        Err(ErrorKind::InvalidInput.into())
    }
}

impl preopens::Host for Filesystem {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Resource<Descriptor>, String)>> {
        Ok(vec![(self.handles.push(Descriptor::Root)?, crate::roots::STATE.into())])
    }
}

impl types::Host for Filesystem {}

impl types::HostDescriptor for Filesystem {
    fn open_at(
        &mut self,
        at: Resource<Descriptor>,
        path_flags: PathFlags,
        path: String,
        open_flags: OpenFlags,
        flags: DescriptorFlags,
    ) -> Reply<Resource<Descriptor>> {
        let create = open_flags.contains(OpenFlags::CREATE);
        let truncate = open_flags.contains(OpenFlags::TRUNCATE);
        let write = create || truncate || flags.contains(DescriptorFlags::WRITE);
        let follow = FollowSymlinks::follow(path_flags.contains(PathFlags::SYMLINK_FOLLOW));

        let mut how = sys::fs::private_files_in_folder(open_flags.contains(OpenFlags::DIRECTORY));
        how.read(!write || flags.contains(DescriptorFlags::READ)).write(write).truncate(truncate);
        how.create(create).create_new(create && open_flags.contains(OpenFlags::EXCLUSIVE));
        how.follow(follow);
        let opened = self.within(&at, create, |folder| open(folder, &path, &how))?;
        self.hand_out(opened)
    }

    fn read(
        &mut self,
        at: Resource<Descriptor>,
        length: u64,
        offset: u64,
    ) -> Reply<(Vec<u8>, bool)> {
        self.on_file(&at, |file, known| {
            // Asking for one byte more than expected lets a single read also find the end.
            let expected = known.checked_sub(offset).map_or(64 << 10, |left| left + 1);
            let mut bytes = vec![0; length.min(expected).min(LONGEST_READ) as usize];
            let count = sys::fs::read_at(file, &mut bytes, offset)?;
            let ended = count < bytes.len() && (count == 0 || offset + count as u64 == known);
            bytes.truncate(count);
            Ok((bytes, ended))
        })
    }

    fn write(&mut self, at: Resource<Descriptor>, bytes: Vec<u8>, offset: u64) -> Reply<u64> {
        self.on_file(&at, |file, _| {
            sys::fs::write_all_at(file, &bytes, offset).map(|()| bytes.len() as u64)
        })
    }

    fn sync(&mut self, at: Resource<Descriptor>) -> Reply<()> {
        match self.handles.get(&at)? {
            Descriptor::File(file, _) => Ok(sys::fs::sync(file).map_err(error_code)),
            // A save syncs its file and then its folder, so this one flush covers both.
            _ => self.within(&at, false, |folder| sys::fs::flush(folder)),
        }
    }

    fn read_directory(&mut self, at: Resource<Descriptor>) -> Reply<Resource<Entries>> {
        let entries = match self.within(&at, false, Dir::entries)? {
            Err(ErrorCode::NoEntry) if self.root.get().is_none() => Ok(None),
            listed => listed.map(Some),
        };
        self.hand_out(entries.map(Entries))
    }

    fn create_directory_at(&mut self, at: Resource<Descriptor>, path: String) -> Reply<()> {
        self.within(&at, true, |folder| sys::fs::create_private_folder_in(folder, &path))
    }

    fn remove_directory_at(&mut self, at: Resource<Descriptor>, path: String) -> Reply<()> {
        self.within(&at, false, |folder| folder.remove_dir(&path))
    }

    fn link_at(
        &mut self,
        at: Resource<Descriptor>,
        flags: PathFlags,
        old: String,
        to: Resource<Descriptor>,
        new: String,
    ) -> Reply<()> {
        if flags.contains(PathFlags::SYMLINK_FOLLOW) {
            return Ok(Err(ErrorCode::Invalid));
        }
        self.put_in_place(&at, &to, |from, to| from.hard_link(&old, to, &new))
    }

    fn rename_at(
        &mut self,
        at: Resource<Descriptor>,
        old: String,
        to: Resource<Descriptor>,
        new: String,
    ) -> Reply<()> {
        self.put_in_place(&at, &to, |from, to| from.rename(&old, to, &new))
    }

    fn unlink_file_at(&mut self, at: Resource<Descriptor>, path: String) -> Reply<()> {
        self.within(&at, false, |folder| folder.remove_file(&path))
    }

    fn drop(&mut self, at: Resource<Descriptor>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(at).map(drop)?)
    }
}

impl types::HostDirectoryEntryStream for Filesystem {
    fn read_directory_entry(&mut self, at: Resource<Entries>) -> Reply<Option<DirectoryEntry>> {
        let next = self.handles.get_mut(&at)?.0.as_mut().and_then(Iterator::next);
        let described = next.map(|entry| {
            let entry = entry?;
            let type_ = match entry.file_type()? {
                kind if kind.is_file() => DescriptorType::RegularFile,
                kind if kind.is_dir() => DescriptorType::Directory,
                kind if kind.is_symlink() => DescriptorType::SymbolicLink,
                _ => DescriptorType::Unknown,
            };
            Ok(DirectoryEntry { type_, name: entry.file_name().to_string_lossy().into_owned() })
        });
        Ok(described.transpose().map_err(error_code))
    }

    fn drop(&mut self, at: Resource<Entries>) -> wasmtime::Result<()> {
        Ok(self.handles.delete(at).map(drop)?)
    }
}

fn error_code(error: io::Error) -> ErrorCode {
    match (Cause::of(&error), error.kind()) {
        (Some(Cause::Permissions), _) => ErrorCode::Access,
        (Some(Cause::BadDescriptor), _) => ErrorCode::BadDescriptor,
        (Some(Cause::SymlinkLoop), _) => ErrorCode::Loop,
        (Some(Cause::Unsupported), _) => ErrorCode::Unsupported,
        (Some(Cause::NoSuchDevice), _) => ErrorCode::NoSuchDevice,
        // cap-std also gives this for a path that leads outside the folder.
        (None, ErrorKind::PermissionDenied) => ErrorCode::NotPermitted,
        (None, ErrorKind::ResourceBusy) => ErrorCode::Busy,
        (None, ErrorKind::QuotaExceeded) => ErrorCode::Quota,
        (None, ErrorKind::AlreadyExists) => ErrorCode::Exist,
        (None, ErrorKind::FileTooLarge) => ErrorCode::FileTooLarge,
        (None, ErrorKind::Interrupted) => ErrorCode::Interrupted,
        (None, ErrorKind::InvalidInput) => ErrorCode::Invalid,
        (None, ErrorKind::IsADirectory) => ErrorCode::IsDirectory,
        (None, ErrorKind::TooManyLinks) => ErrorCode::TooManyLinks,
        (None, ErrorKind::InvalidFilename) => ErrorCode::NameTooLong,
        (None, ErrorKind::NotFound) => ErrorCode::NoEntry,
        (None, ErrorKind::OutOfMemory) => ErrorCode::InsufficientMemory,
        (None, ErrorKind::StorageFull) => ErrorCode::InsufficientSpace,
        (None, ErrorKind::NotADirectory) => ErrorCode::NotDirectory,
        (None, ErrorKind::DirectoryNotEmpty) => ErrorCode::NotEmpty,
        (None, ErrorKind::ReadOnlyFilesystem) => ErrorCode::ReadOnly,
        (None, ErrorKind::CrossesDevices) => ErrorCode::CrossDevice,
        (None, _) => ErrorCode::Io,
    }
}
