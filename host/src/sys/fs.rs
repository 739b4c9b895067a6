//! The file operations that `std` does not offer in a portable form.

use cap_std::fs::{Dir, DirBuilderExt as _, OpenOptionsExt as _};
use intent_review_words::{phrase, tr};
use rustix::fs::{AtFlags, CWD, OFlags, Timespec, Timestamps, UTIME_NOW};
use rustix::io::Errno;
use std::ffi::OsStr;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub(crate) use super::stat::{FileKind, Stat, file_time_now};
pub(crate) use std::os::unix::fs::symlink;

const PRIVATE_FOLDER: u32 = 0o700;

/// Who may read, write and run a file.
#[derive(Clone, Copy)]
pub(crate) struct Mode(u32);

impl Mode {
    /// Only this user may read and write the file.
    pub const PRIVATE: Self = Self(0o600);
    /// The user's umask decides who may read and write a new file.
    pub const ORDINARY: Self = Self(0o666);
    /// Only this user may write the file. Their umask decides who else may read and run it.
    pub const EXECUTABLE: Self = Self(0o755);

    pub fn of(about: &Metadata) -> Self {
        Self(about.mode() & 0o777)
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits & 0o7777)
    }

    /// The stored form, such as `644`.
    pub fn to_text(self) -> String {
        format!("{:o}", self.0)
    }

    pub fn from_text(text: &str) -> Option<Self> {
        Some(Self(u32::from_str_radix(text, 8).ok()? & 0o777))
    }

    pub fn permissions(self) -> Permissions {
        Permissions::from_mode(self.0)
    }
}

/// Creates folders that only this user can enter.
pub(crate) fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(PRIVATE_FOLDER);
    builder
}

/// Opens files so that a new one can be read only by this user.
pub(crate) fn private_files() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(Mode::PRIVATE.0);
    options
}

/// Creates a folder inside `parent` that only this user can enter.
pub(crate) fn create_private_folder_in(parent: &Dir, path: &str) -> io::Result<()> {
    parent.create_dir_with(path, cap_std::fs::DirBuilder::new().mode(PRIVATE_FOLDER))
}

/// Like [`private_files`], for use inside a [`Dir`]. Opening a FIFO does not wait for its other end.
pub(crate) fn private_files_in_folder(must_be_folder: bool) -> cap_std::fs::OpenOptions {
    let mut flags = OFlags::NONBLOCK;
    flags.set(OFlags::DIRECTORY, must_be_folder);
    let mut options = cap_std::fs::OpenOptions::new();
    options.mode(Mode::PRIVATE.0).custom_flags(flags.bits().cast_signed());
    options
}

/// Opens a folder. It fails if the last part of `path` is a symlink.
pub(crate) fn open_real_folder(path: &Path) -> io::Result<Dir> {
    open_to_read(path, OFlags::DIRECTORY | OFlags::NOFOLLOW).map(Dir::from_std_file)
}

/// Reads a regular file of at most `limit` bytes. A FIFO or a device is refused without waiting.
pub(crate) fn read_file(path: &Path, limit: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let about = path.metadata()?;
    if !about.is_file() {
        return Err(io::Error::other(phrase!("it is not a regular file")));
    }
    if about.len() > limit {
        return Err(io::Error::other(tr!("it is larger than {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(about.len() as usize)?;
    open_to_read(path, OFlags::NONBLOCK)?.take(limit).read_to_end(&mut bytes)?;
    Ok((bytes, about))
}

fn open_to_read(path: &Path, flags: OFlags) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(flags.bits().cast_signed()).open(path)
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub(crate) fn write_all_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Hands a file's contents, or a folder's list of names, to the disk. A Mac's disk may keep them in its own cache until
/// the next [`flush`] of anything on that disk.
pub(crate) fn sync(file_or_folder: impl AsFd) -> io::Result<()> {
    Ok(rustix::fs::fsync(file_or_folder)?)
}

/// Like [`sync`], and on a Mac it also has the disk write out its whole cache, which takes milliseconds.
///
/// `File::sync_all` does that too, but it fails on a file system that cannot, such as some network shares.
pub(crate) fn flush(file_or_folder: impl AsFd) -> io::Result<()> {
    #[cfg(target_os = "macos")]
    match rustix::fs::fcntl_fullfsync(&file_or_folder) {
        Err(Errno::NOTSUP | Errno::OPNOTSUPP | Errno::NOTTY | Errno::INVAL | Errno::INTR) => {}
        outcome => return Ok(outcome?),
    }
    sync(file_or_folder)
}

/// Sets the times of an existing file to now, without opening it.
pub(crate) fn set_times_to_now(path: &Path) -> io::Result<()> {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    let times = Timestamps { last_access: now, last_modification: now };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?)
}

/// When the file or its attributes last changed, in epoch seconds. No program can set this back.
pub(crate) fn change_time(about: &Metadata) -> i64 {
    about.ctime()
}

/// Numbers of which at least one differs after any change to the file.
///
/// Stored fingerprints are made from these, so their order must stay as it is. The change time is
/// among them because a program can set the modification time back.
pub(crate) fn version_numbers(about: &Metadata) -> impl Iterator<Item = u64> + use<> {
    let times = [about.mtime(), about.mtime_nsec(), about.ctime(), about.ctime_nsec()];
    [about.len(), about.ino()].into_iter().chain(times.map(i64::cast_unsigned))
}

/// The path that another program, such as git, wrote into a file as these bytes.
pub(crate) fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub(crate) fn bytes_of_path(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

/// The causes of failure that [`io::ErrorKind`] does not tell apart.
pub(crate) enum Cause {
    /// The file's permissions forbid the operation, rather than some other rule of the system.
    Permissions,
    BadDescriptor,
    SymlinkLoop,
    Unsupported,
    NoSuchDevice,
}

impl Cause {
    pub fn of(error: &io::Error) -> Option<Self> {
        Some(match Errno::from_io_error(error)? {
            Errno::ACCESS => Self::Permissions,
            Errno::BADF => Self::BadDescriptor,
            Errno::LOOP => Self::SymlinkLoop,
            Errno::NOTSUP => Self::Unsupported,
            Errno::NXIO => Self::NoSuchDevice,
            _ => return None,
        })
    }
}
