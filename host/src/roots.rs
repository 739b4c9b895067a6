//! Finds the project that a folder belongs to, and the git worktrees that belong to a project.

use crate::data_dir::home;
use crate::path::RealPath;
use crate::private;
use crate::sys::fs::{Stat, path_from_bytes, read_file};
use std::fs;
use std::path::{Path, PathBuf};

/// The folder in a project that holds its state.
pub(crate) const STATE: &str = ".intent-review";
const CONFIG: &str = "config.toml";

/// The project of a session that starts in `folder`.
pub(crate) fn for_start(folder: &Path) -> RealPath {
    let folder = RealPath::new(folder).spelled_as_stored();
    let by_state = || {
        let is_marked = |each: &RealPath| has(&each.join(STATE), CONFIG);
        upwards(&folder).find(|each| is_marked(each) || *each == folder && has(each, STATE))
    };
    let root = upwards(&folder).find(|each| is_project(each)).or_else(by_state);
    root.unwrap_or(folder)
}

/// The project around `folder`, in the same worktree.
pub(crate) fn around(folder: &Path) -> RealPath {
    let folder = RealPath::new(folder).spelled_as_stored();
    let root = upwards(&folder).find(|each| is_project(each));
    root.or_else(|| upwards(&folder).find(|each| has(each, STATE))).unwrap_or(folder)
}

/// The project whose `config.toml` a user in `folder` has in front of them.
pub(crate) fn for_config(folder: &Path) -> RealPath {
    let root = around(folder);
    if has(&root.join(STATE), CONFIG) { root } else { for_command(folder) }
}

/// The project that a command typed in `folder` is about.
pub(crate) fn for_command(folder: &Path) -> RealPath {
    let (root, folder) = (around(folder), RealPath::new(folder));
    // A session that moves into a linked worktree leaves its state where it began.
    let in_main_worktree = || {
        let checkout = Checkout::holding(&folder).filter(|_| !has_state(&root))?;
        let main =
            checkout.repository.parent().filter(|_| checkout.repository.ends_with(".git"))?;
        let twin = main.join(folder.strip_prefix(&checkout.top).ok()?);
        twin.ancestors()
            .take_while(|each| each.starts_with(main))
            .find(|each| has_state(each) && is_project(each))
            .map(RealPath::new)
    };
    let is_linked =
        || Checkout::holding(&folder).is_some_and(|checkout| checkout.top.join(".git").is_file());
    is_linked().then(in_main_worktree).flatten().unwrap_or(root)
}

/// Whether `folder` is a project whatever lies around it. State alone does not make it one, because
/// a session leaves that wherever it starts, and it would hide the pins of the project around it.
fn is_project(folder: &Path) -> bool {
    // The `.git` in one of our own folders only guards it.
    if has(folder, ".git") {
        return !folder.parent().is_some_and(|parent| parent.ends_with(STATE));
    }
    let says_something = |line: &str| {
        let line = line.trim_start_matches('\u{feff}').trim_start();
        !line.is_empty() && !line.starts_with('#')
    };
    let state = folder.join(STATE);
    match read_file(&state.join(CONFIG), 1 << 20) {
        Ok((bytes, _)) => String::from_utf8_lossy(&bytes).lines().any(says_something),
        // Trusted pins stay in force after `git clean` has taken their file.
        Err(_) => has(&state, CONFIG) || has(&state, "trust"),
    }
}

/// Whether the project at `root` holds this session's state.
pub(crate) fn stores(root: &Path, session: &str) -> bool {
    root.join(STATE).join("sessions").join(private::digest(session)).exists()
}

/// The folder between `start` and `root` that holds this session's state, if `root` does not. It
/// was the session's project before the one around it counted.
pub(crate) fn stale_home(start: &Path, root: &RealPath, session: &str) -> Option<RealPath> {
    let start = RealPath::new(start);
    let mut between = start.upwards().take_while(|each| each != root && each.starts_with(root));
    between.find(|each| stores(each, session)).filter(|_| !stores(root, session))
}

/// A number that a folder keeps when it is renamed.
pub(crate) fn inode(folder: &Path) -> Option<u64> {
    Stat::of(folder).ok().map(|about| about.inode)
}

/// Finds the root that `real` lies under. That is `root` itself, or the same folder in one of the
/// project's git worktrees. If worktrees are nested, the innermost one wins.
pub(crate) fn holding(root: &RealPath, real: &RealPath) -> Option<PathBuf> {
    let mut own = None;
    for folder in real.ancestors() {
        if folder == &**root {
            return Some(root.to_path_buf());
        }
        let Some(found) = Checkout::at(folder) else { continue };
        let Some(own) = own.get_or_insert_with(|| Checkout::holding(root)) else { continue };
        if found.repository == own.repository {
            // The project may be one folder of a larger repository.
            let twin: PathBuf =
                folder.join(root.strip_prefix(&own.top).ok()?).components().collect();
            if real.starts_with(&twin) {
                return Some(twin);
            }
        }
    }
    None
}

/// `folder` and the folders above it, stopping below the home folder. A `.git` in the home folder
/// tracks dotfiles, and does not make it a project.
fn upwards(folder: &RealPath) -> impl Iterator<Item = RealPath> {
    let home = home().map(RealPath::new);
    let most = if Some(folder) == home.as_ref() { 1 } else { usize::MAX };
    folder
        .upwards()
        .take(most)
        .take_while(move |each| each == folder || Some(each) != home.as_ref())
}

fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// Whether `.intent-review/` has any file besides the ones that git checks out.
pub(crate) fn has_state(root: &Path) -> bool {
    let mut entries = fs::read_dir(root.join(STATE)).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name() != CONFIG && entry.file_name() != ".gitignore")
}

/// A git working tree.
pub(crate) struct Checkout {
    pub top: PathBuf,
    /// The git directory that holds its index and its HEAD.
    pub own: PathBuf,
    /// The git directory that all its worktrees share.
    pub repository: PathBuf,
}

impl Checkout {
    pub fn holding(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    /// The working tree that holds a project, and the project's path inside it. A repository in the
    /// home folder tracks dotfiles, and does not count.
    pub fn of_project(root: &RealPath) -> Option<(Self, &Path)> {
        // Every call asks this, so the usual case takes one system call.
        let at = |top: &Path| {
            let git = top.join(".git");
            match git.symlink_metadata().ok()?.is_dir() {
                true => Some(Self { top: top.to_owned(), own: git.clone(), repository: git }),
                false => Self::at(top),
            }
        };
        let checkout = root.ancestors().find_map(at)?;
        let inside = root.strip_prefix(&checkout.top).ok()?;
        let holds_home = |home: PathBuf| {
            let home = RealPath::new(home);
            root.starts_with(&home) && home.starts_with(&checkout.top)
        };
        (!home().is_some_and(holds_home)).then_some((checkout, inside))
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.own != self.repository && self.own.join("commondir").exists()
    }

    /// The top of the repository's main worktree. A bare repository has none.
    pub fn main_top(&self) -> Option<PathBuf> {
        let (config, _) = read_file(&self.repository.join("config"), 1 << 20).ok()?;
        let config = String::from_utf8_lossy(&config);
        // Git writes both settings itself, and in this form.
        let setting = |start| config.lines().find_map(|line| line.trim().strip_prefix(start));
        if let Some(top) = setting("worktree = ") {
            return self.repository.join(top).canonicalize().ok();
        }
        let has_top = self.repository.ends_with(".git") && setting("bare = ") != Some("true");
        self.repository.parent().filter(|_| has_top).map(Path::to_owned)
    }

    /// The tops of the repository's linked worktrees. Git remembers one that was deleted, until it is pruned.
    pub fn linked_tops(&self) -> Vec<PathBuf> {
        let top = |entry: fs::DirEntry| {
            let (pointer, _) = read_file(&entry.path().join("gitdir"), 1 << 20).ok()?;
            Some(entry.path().join(str::from_utf8(&pointer).ok()?.trim_end()).join(".."))
        };
        fs::read_dir(self.repository.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(top)
            .collect()
    }

    pub fn at(top: &Path) -> Option<Self> {
        let (mut own, mut repository) = (top.join(".git"), top.join(".git"));
        if !own.metadata().ok()?.is_dir() {
            own = top.join(path_in(&own, "gitdir: ")?);
            repository = own.join(path_in(&own.join("commondir"), "").unwrap_or_default());
        }
        Some(Self { top: top.to_owned(), own, repository: repository.canonicalize().ok()? })
    }
}

/// The path that one of git's pointer files holds after `prefix`.
fn path_in(file: &Path, prefix: &str) -> Option<PathBuf> {
    let (bytes, _) = read_file(file, 8192).ok()?;
    Some(path_from_bytes(bytes.strip_prefix(prefix.as_bytes())?.trim_ascii_end()))
}
