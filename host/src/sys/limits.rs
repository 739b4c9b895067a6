//! The resource limits (`ulimit`) that this process runs under.

use rustix::process::{Resource, getrlimit};

/// Whether `ulimit -v` is set.
pub(crate) fn address_space_is_limited() -> bool {
    getrlimit(Resource::As).current.is_some()
}

/// Turns a write past `ulimit -f` into an ordinary error.
///
/// By default such a write kills the process, and a harness lets a call through when its hook dies.
pub(crate) fn survive_file_size_limit() {
    if getrlimit(Resource::Fsize).current.is_some() {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    }
}
