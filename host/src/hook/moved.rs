//! Finds a session's project again after its folder was renamed or moved.
//!
//! Claude Code goes on naming the old path, and runs the hook somewhere else. Its own process stays
//! in the folder, though, and the agent soon changes to it.

use crate::index::Stay;
use crate::path::RealPath;
use crate::protocol::Incoming;
use crate::roots;
use crate::sys::process_folder;
use std::path::Path;

/// The project's new root, if it has one that can be found. `known` are all of the session's stays.
pub(super) fn new_root(stay: &Stay, known: &[Stay], incoming: &Incoming) -> Option<RealPath> {
    let stores = |root: &Path| roots::stores(root, &incoming.event.session);
    if !stay.has_state {
        return None;
    }
    if stores(&stay.root) {
        // The user may have left a symlink under the old name.
        let real = (!incoming.cwd.starts_with(&stay.root)).then(|| RealPath::new(&stay.root));
        return real.filter(|real| *real != stay.root);
    }
    let is_same_folder = |root: &Path| stay.inode.is_some() && roots::inode(root) == stay.inode;
    let working =
        [Some(incoming.cwd.to_path_buf()), incoming.harness_pid().and_then(process_folder::of)];
    let working = working.into_iter().flatten().map(RealPath::new).collect::<Vec<_>>();
    let around: Vec<_> =
        working.iter().flat_map(RealPath::upwards).filter(|it| stores(it)).collect();
    let is_new = |root: &RealPath| known.iter().all(|stay| stay.root != *root);
    // A backup has the session's state too, but it is another folder.
    let renamed = around.iter().cloned().chain(other_names(&stay.root).filter(|it| stores(it)));
    let mut renamed = renamed.filter(|it| is_same_folder(it) || stay.inode.is_none() && is_new(it));
    // A move to another disk makes a new folder, so only the session's being in it can tell.
    let copied = || around.iter().find(|it| is_new(it) && !stay.root.exists()).cloned();
    renamed.next().or_else(copied)
}

/// What `root` may be called now, if it or a folder above it was renamed where it stood.
fn other_names(root: &Path) -> impl Iterator<Item = RealPath> {
    let renamed = root.ancestors().take_while(|each| !each.exists()).last().unwrap_or(root);
    let below = root.strip_prefix(renamed).unwrap_or(Path::new(""));
    let beside = renamed.parent().and_then(|parent| parent.read_dir().ok());
    let paths = beside.into_iter().flatten().flatten().map(move |entry| entry.path().join(below));
    paths.filter(|path| path.join(roots::STATE).exists()).map(RealPath::new)
}
