//! Everything that depends on the operating system.
//!
//! The rest of the crate uses only the portable parts of `std`, and a test checks that.
//! Supporting another system means writing these modules for it.

pub(crate) mod access;
pub(crate) mod desktop;
pub(crate) mod fs;
pub(crate) mod limits;
pub(crate) mod process;
#[cfg(any(target_os = "macos", test))]
mod process_arguments;
pub(crate) mod process_folder;
pub(crate) mod process_token;
pub(crate) mod signals;
mod stat;

pub(crate) const IS_MAC: bool = cfg!(target_os = "macos");

/// The system's folders for temporary files. On a Mac, `/tmp` and `/var` lead into `/private`.
pub(crate) const TEMPORARY_FOLDERS: [&str; 5] =
    ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/private/var/folders"];
