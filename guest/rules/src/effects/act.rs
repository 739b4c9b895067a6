//! Changes that no path describes.

/// Something that a call changes, other than files that it names and the git repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// A package, an image or a release becomes available to others.
    Publishes,
    Deploys,
    /// A request creates, changes or deletes something on a server, such as an issue or a bucket.
    ChangesServer,
    ChangesDatabase,
    /// The settings, services or containers of this machine change.
    ChangesMachine,
    /// Packages are installed for the project.
    Installs,
    /// Packages are installed for the user or the whole system.
    InstallsGlobally,
    Uninstalls,
    /// A generator or a task writes source files.
    GeneratesFiles,
}
