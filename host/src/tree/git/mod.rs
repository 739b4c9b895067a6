//! Reads git's index, objects and logs. Git itself is never started, and its configuration is not
//! read. Whatever cannot be read counts as not being in git.

mod commit;
mod history;
mod log;
mod status;

pub(super) use history::History;
pub(super) use log::Marks;
pub(super) use status::{branch, uncommitted};

use super::snapshot::Role;
use super::store::Id;
use super::{Tree, parent};
use crate::data_dir::home;
use crate::roots::Checkout;
use crate::sys::fs::{Stat, bytes_of_path, path_from_bytes};
use gix_hash::{Kind::Sha1, ObjectId};
use gix_index::entry::{Flags, Mode, Stage};
use gix_object::bstr::{BStr, BString};
use gix_object::{Find, FindExt, FindHeader};
use gix_ref::file::ReferenceExt;
use intent_review_rules::composed;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The repository that the project belongs to. One in the home folder only tracks dotfiles.
pub(super) fn checkout_of(tree: Tree) -> Option<Checkout> {
    Checkout::holding(tree.root).filter(|checkout| !is_for_dotfiles(tree, checkout))
}

fn is_for_dotfiles(tree: Tree, checkout: &Checkout) -> bool {
    checkout.top != **tree.root && home().is_some_and(|home| home == checkout.top)
}

pub(super) fn is_linked_worktree(folder: &Path) -> bool {
    Checkout::at(folder).is_some_and(|checkout| checkout.own.join("commondir").exists())
}

/// The files outside the walk that decide what the repository at `top` tracks and ignores.
pub(super) fn signals(tree: Tree, top: &str) -> Vec<(String, Role)> {
    let Some(checkout) = Checkout::at(&tree.locate(top)) else { return Vec::new() };
    let above = tree.root.ancestors().skip(1).take_while(|above| above.starts_with(&checkout.top));
    let ignoring = above.map(|folder| folder.join(".gitignore"));
    let ignoring = ignoring.chain([checkout.repository.join("info/exclude")]);
    let files = ignoring.map(|file| (file, Role::IgnoreFile));
    let files = files.chain([(checkout.own.join("index"), Role::Index)]);
    files.map(|(file, role)| (tree.name_of(&file), role)).collect()
}

/// The repositories that have been opened, by the folders that were asked about.
#[derive(Default)]
pub(super) struct Repositories(BTreeMap<String, Option<Rc<Repository>>>);

impl Repositories {
    pub fn holding(&mut self, tree: Tree, path: &str) -> Option<Rc<Repository>> {
        (!path.starts_with('/')).then(|| self.of_folder(tree, parent(path))).flatten()
    }

    fn of_folder(&mut self, tree: Tree, folder: &str) -> Option<Rc<Repository>> {
        if let Some(known) = self.0.get(folder) {
            return known.clone();
        }
        let found = match folder {
            "" => checkout_of(tree).map(Repository::new),
            _ => Checkout::at(&tree.locate(folder))
                .map(Repository::new)
                .or_else(|| self.of_folder(tree, parent(folder))),
        };
        self.0.insert(folder.to_owned(), found.clone());
        found
    }

    /// The repository whose top folder is `top`, which may lie above the project.
    pub fn at(&mut self, tree: Tree, top: &str) -> Option<Rc<Repository>> {
        self.of_folder(tree, if tree.root.starts_with(tree.locate(top)) { "" } else { top })
    }

    /// The project's files that the repository at `top` tracks.
    pub fn tracked(&mut self, tree: Tree, top: &str) -> Vec<String> {
        let Some(repository) = self.at(tree, top) else { return Vec::new() };
        let Some(index) = repository.index() else { return Vec::new() };
        let files = index.entries().iter().filter(|entry| {
            entry.mode != Mode::COMMIT && !entry.flags.contains(Flags::SKIP_WORKTREE)
        });
        let places =
            files.map(|entry| repository.checkout.top.join(path_from_bytes(entry.path(index))));
        places.map(|place| tree.name_of(&place)).filter(|path| !path.starts_with('/')).collect()
    }
}

/// What the index has for a path.
pub(super) struct Indexed {
    pub id: Id,
    pub is_in_conflict: bool,
    /// The file's size and times are those that git noted.
    pub is_clean: bool,
    /// Git also noted them long enough after the file's last change that no later one could hide.
    pub is_surely_clean: bool,
}

type Listing = BTreeMap<BString, ObjectId>;

pub(super) struct Repository {
    checkout: Checkout,
    index: OnceCell<Option<gix_index::File>>,
    objects: OnceCell<Option<gix_odb::Handle>>,
    head: OnceCell<Option<ObjectId>>,
    /// The entries of each tree that has been read, and of each commit's top tree.
    listings: RefCell<BTreeMap<ObjectId, Rc<Listing>>>,
}

impl Repository {
    fn new(checkout: Checkout) -> Rc<Self> {
        let (index, objects, head, listings) = Default::default();
        Rc::new(Self { checkout, index, objects, head, listings })
    }

    pub fn objects_folder(&self) -> PathBuf {
        self.checkout.repository.join("objects")
    }

    fn objects(&self) -> Option<&gix_odb::Handle> {
        self.objects.get_or_init(|| gix_odb::at(self.objects_folder(), Sha1).ok()).as_ref()
    }

    fn index(&self) -> Option<&gix_index::File> {
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let read =
            || gix_index::File::at(self.checkout.own.join("index"), Sha1, true, options).ok();
        // A damaged index, or one with another kind of hash, can make the parser panic.
        let read = || std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)).ok()?;
        self.index.get_or_init(read).as_ref()
    }

    fn refs(&self) -> gix_ref::file::Store {
        let Checkout { own, repository, .. } = &self.checkout;
        gix_ref::file::Store::for_linked_worktree(own.clone(), repository.clone(), Sha1)
    }

    fn head(&self) -> Option<ObjectId> {
        *self.head.get_or_init(|| {
            let refs = self.refs();
            refs.find("HEAD").ok()?.peel_to_id(&refs, self.objects()?).ok()
        })
    }

    /// The branch that is checked out, or an empty string.
    fn branch(&self) -> String {
        let head = self.refs().find("HEAD").ok();
        head.and_then(|head| Some(head.target.try_name()?.shorten().to_string()))
            .unwrap_or_default()
    }

    /// Whether `source`, such as `origin/fix`, is a remote's branch that is called `branch`.
    fn is_remote_of(&self, source: &str, branch: &str) -> bool {
        let name = source.trim_start_matches("refs/").trim_start_matches("remotes/");
        name.split_once('/').is_some_and(|(_, own)| own == branch)
            && self.refs().find(format!("refs/remotes/{name}").as_str()).is_ok()
    }

    /// The names that git may have for a file. On a Mac it stores Hangul in composed form.
    fn spellings(&self, place: &Path) -> Vec<BString> {
        let Ok(inside) = place.strip_prefix(&self.checkout.top) else { return Vec::new() };
        let name = bytes_of_path(inside);
        let other =
            str::from_utf8(name).ok().map(composed).filter(|other| other.as_bytes() != name);
        [name.into()].into_iter().chain(other.map(|other| other.as_bytes().into())).collect()
    }

    pub fn indexed(&self, place: &Path, stat: Option<&Stat>) -> Option<Indexed> {
        let index = self.index()?;
        let range =
            self.spellings(place).iter().find_map(|name| index.entry_range(name.as_ref()))?;
        let entry = index.entry(range.start);
        if entry.flags.contains(Flags::INTENT_TO_ADD) {
            return None;
        }
        let is_in_conflict = entry.stage() != Stage::Unconflicted;
        let noted =
            |time: gix_index::entry::stat::Time| (i64::from(time.secs), i64::from(time.nsecs));
        // The index has only the lower half of each number.
        let is_clean = stat.is_some_and(|stat| {
            !is_in_conflict
                && (entry.stat.size, entry.stat.ino) == (stat.size as u32, stat.inode as u32)
                && [noted(entry.stat.mtime), noted(entry.stat.ctime)] == stat.times
        });
        let written =
            (index.timestamp().unix_seconds(), i64::from(index.timestamp().nanoseconds()));
        Some(Indexed {
            id: entry.id.as_bytes().try_into().ok()?,
            is_in_conflict,
            is_clean,
            is_surely_clean: is_clean && noted(entry.stat.ctime) < written,
        })
    }

    pub fn blob(&self, name: &str) -> Option<Vec<u8>> {
        let (id, mut buffer) = (ObjectId::from_hex(name.as_bytes()).ok()?, Vec::new());
        Some(self.objects()?.try_find(&id, &mut buffer).ok()??.data.to_vec())
    }

    /// The contents that a commit has for a file.
    fn committed(&self, commit: ObjectId, place: &Path) -> Option<ObjectId> {
        let in_commit = |path: &BString| {
            let mut names = path.split(|byte| *byte == b'/');
            names.try_fold(commit, |tree, name| self.listing(tree)?.get(BStr::new(name)).copied())
        };
        self.spellings(place).iter().find_map(in_commit)
    }

    /// The contents that a stash has for a file, and those of the commit that it was made on.
    fn stashed(&self, stash: Id, place: &Path) -> Option<(Option<ObjectId>, Option<ObjectId>)> {
        let (stash, buffer) = (ObjectId::from(stash), &mut Vec::new());
        let parents: Vec<_> = self.objects()?.find_commit(&stash, buffer).ok()?.parents().collect();
        // The third parent holds the files that git did not track.
        let own = self.committed(stash, place).or_else(|| self.committed(*parents.get(2)?, place));
        Some((own, self.committed(*parents.first()?, place)))
    }

    fn listing(&self, id: ObjectId) -> Option<Rc<Listing>> {
        if let Some(known) = self.listings.borrow().get(&id) {
            return Some(Rc::clone(known));
        }
        let (objects, buffer) = (self.objects()?, &mut Vec::new());
        let of_commit =
            objects.find_commit_iter(&id, buffer).ok().and_then(|mut it| it.tree_id().ok());
        let tree = objects.find_tree(&of_commit.unwrap_or(id), buffer).ok()?;
        let entries = tree.entries.iter().map(|entry| (entry.filename.into(), entry.oid.into()));
        let listing = Rc::new(entries.collect());
        self.listings.borrow_mut().insert(id, Rc::clone(&listing));
        Some(listing)
    }

    /// Whether `commit` is known not to come from `earlier`. A long history gives `false`.
    fn lacks(&self, commit: ObjectId, earlier: ObjectId) -> bool {
        const MOST_COMMITS: usize = 2000;
        let Some(objects) = self.objects() else { return false };
        let buffer = &mut Vec::new();
        let mut read = |id: ObjectId| {
            let commit = objects.find_commit(&id, buffer).ok()?;
            Some((commit.committer().ok()?.seconds(), commit.parents().collect::<Vec<_>>()))
        };
        let Some((limit, _)) = read(earlier) else { return false };
        let (mut open, mut seen) = (vec![commit], std::collections::BTreeSet::new());
        while let Some(id) = open.pop() {
            let Some((time, parents)) = read(id) else { return false };
            if id == earlier || seen.len() > MOST_COMMITS {
                return false;
            }
            // A commit that is older than `earlier` does not come from it.
            if seen.insert(id) && time >= limit {
                open.extend(parents);
            }
        }
        true
    }
}

/// Looks up the sizes of git's objects. Each thread needs its own.
#[derive(Default)]
pub(super) struct Sizes(BTreeMap<PathBuf, Option<gix_odb::Handle>>);

impl Sizes {
    pub fn of(&mut self, folder: &Path, id: &Id) -> Option<u64> {
        let objects =
            self.0.entry(folder.to_owned()).or_insert_with(|| gix_odb::at(folder, Sha1).ok());
        Some(objects.as_ref()?.try_header(&ObjectId::from(*id)).ok()??.size)
    }
}
