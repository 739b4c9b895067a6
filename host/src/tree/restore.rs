//! Brings earlier versions back.
//!
//! Each path is dealt with in this order: the earlier version is written as a draft, what is there
//! now is saved elsewhere, and only then is the draft renamed into place. So wherever the process
//! is killed or the disk fills up, nothing is lost, and a second try does what is left.

use super::ledger::Ledger;
use super::snapshot::Name;
use super::store::{Contents, LARGEST_FILE, hex, id_of, is_named};
use super::{Tree, from_text, to_text, walk};
use crate::copies::{Copies, fresh_name};
use crate::private;
use crate::spelling::StoredNames;
use crate::sys::fs::{FileKind, Mode, Stat, flush, private_files, read_file, symlink, sync};
use anyhow::{Context, Result, bail, ensure};
use intent_review_tree::{Check, Kind, Restore, Restored, Standing, Version, Wanted};
use intent_review_words::{phrase, tr};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The name is fixed, so that a second try clears away the draft of one that was killed.
pub(super) const DRAFT: &str = ".intent-review-draft";
pub(super) const DISPLACED: &str = "displaced";

pub(super) fn check(tree: Tree, check: &Check) -> Vec<Standing> {
    let mut contents = Contents::of(tree);
    let ledger = Ledger::read(&Name::of(tree, &check.owner).folder(tree.data)).unwrap_or_default();
    let names = StoredNames::default();
    let standing = |wanted: &Wanted| {
        let file = wanted.version.as_ref().filter(|version| version.kind == Kind::File);
        if is_as_wanted(tree, wanted, &names) {
            Standing::AsWanted
        } else if !ledger.holds(wanted)
            || file.is_some_and(|file| contents.get(&wanted.path, &file.id).is_err())
        {
            Standing::Unrestorable
        } else {
            Standing::Restorable
        }
    };
    check.files.iter().map(standing).collect()
}

/// The symlink that has taken the place of a folder above this path.
fn link_above(tree: Tree, place: &Path) -> Option<PathBuf> {
    let mut above = place.ancestors().skip(1).take_while(|folder| *folder != &**tree.root);
    above.find(|folder| folder.is_symlink()).map(Path::to_owned)
}

/// The path from the project's root, if the file lies in the project.
fn inside(wanted: &Wanted) -> Option<PathBuf> {
    Some(from_text(&wanted.path)).filter(|path| path.is_relative())
}

/// A file that is stored as `Notes.md` is not at `notes.md`, even on a disk that finds it there.
fn is_as_wanted(tree: Tree, wanted: &Wanted, names: &StoredNames) -> bool {
    let place = tree.locate(&wanted.path);
    let is_spelled_so = || inside(wanted).is_none_or(|path| names.path(tree.root, &path) == path);
    let stat =
        Stat::of(&place).ok().filter(|_| link_above(tree, &place).is_none() && is_spelled_so());
    let (Some(stat), Some(version)) = (stat, &wanted.version) else {
        return stat.is_none() && wanted.version.is_none();
    };
    version.mode.is_none_or(|mode| mode == stat.mode)
        && match (version.kind, stat.kind) {
            (Kind::Folder, FileKind::Folder) => true,
            (Kind::Link, FileKind::Link) => {
                fs::read_link(place).is_ok_and(|to| to_text(&to) == version.id)
            }
            (Kind::File, FileKind::File) => read_file(&place, LARGEST_FILE)
                .is_ok_and(|(bytes, _)| is_named(&bytes, &version.id)),
            _ => false,
        }
}

pub(super) fn restore(tree: Tree, mut request: Restore) -> Result<Restored> {
    let folder = Name::of(tree, &request.owner).folder(tree.data);
    let lock = private::open(&folder.join("lock"))?;
    lock.lock()?;
    let ledger = Ledger::read(&folder)?;
    let (contents, names) = (Contents::of(tree), &StoredNames::default());
    let mut job = Job { tree, contents, names, done: Restored::default(), folder: None };
    for wanted in request
        .also_displaced
        .iter()
        .filter(|it| ledger.holds(it) && !is_as_wanted(tree, it, names))
    {
        job.displace_version(wanted).with_context(|| tr!("cannot save {}", wanted.path))?;
    }
    request.files.sort_by(|one, other| one.path.cmp(&other.path));
    let (held, unknown): (Vec<_>, Vec<_>) = request.files.iter().partition(|it| ledger.holds(it));
    for wanted in unknown.into_iter().filter(|wanted| !is_as_wanted(tree, wanted, names)) {
        job.done
            .failures
            .push((wanted.path.clone(), phrase!("the copy is no longer there").into()));
    }
    let is_folder = |wanted: &&&Wanted| wanted.version.as_ref().is_some_and(Version::is_folder);
    // A name that has changed only its case is given back first, so that the file is not taken for a new one.
    held.iter().filter(|it| it.version.is_some()).for_each(|it| job.respell(it));
    // Folders are opened from the top down, emptied from the bottom up, and get their modes last.
    held.iter().filter(is_folder).for_each(|it| job.attempt(it, Job::open_folder));
    held.iter()
        .rev()
        .filter(|it| it.version.is_none())
        .for_each(|it| job.attempt(it, Job::take_away));
    for wanted in held.iter().filter(|it| it.version.is_some() && !is_folder(it)) {
        job.attempt(wanted, |job, wanted, place| job.put_back(wanted, place, request.beside));
    }
    held.iter().rev().filter(is_folder).for_each(|it| job.attempt(it, Job::close_folder));
    // Each file was only handed to the disk. One flush for all of them is much quicker.
    let _ = File::open(tree.root).and_then(flush);
    // The folder is left empty, and so removed, if the only thing to go there could not be saved.
    let folder = job.folder.filter(|folder| fs::remove_dir(folder).is_err());
    Ok(Restored { folder: folder.as_deref().map(to_text), ..job.done })
}

struct Job<'a> {
    tree: Tree<'a>,
    contents: Contents<'a>,
    names: &'a StoredNames,
    done: Restored,
    /// Where displaced files go. It is made when the first one does.
    folder: Option<PathBuf>,
}

impl Job<'_> {
    fn attempt(
        &mut self,
        wanted: &Wanted,
        step: impl FnOnce(&mut Self, &Wanted, &Path) -> Result<()>,
    ) {
        if is_as_wanted(self.tree, wanted, self.names) {
            return;
        }
        let place = self.tree.locate(&wanted.path);
        let outcome = match link_above(self.tree, &place) {
            Some(link) => {
                Err(anyhow::anyhow!(tr!("{} has become a symlink", self.tree.name_of(&link))))
            }
            None => step(self, wanted, &place),
        };
        if let Err(error) = outcome {
            self.done.failures.push((wanted.path.clone(), format!("{error:#}")));
        }
    }

    fn respell(&mut self, wanted: &Wanted) {
        let is_reached =
            |_: &PathBuf| link_above(self.tree, &self.tree.locate(&wanted.path)).is_none();
        let Some(path) = inside(wanted).filter(is_reached) else { return };
        if let Err(error) = self.names.respell(self.tree.root, &path) {
            self.done.failures.push((wanted.path.clone(), error.to_string()));
        }
    }

    fn open_folder(&mut self, wanted: &Wanted, place: &Path) -> Result<()> {
        if Stat::of(place).is_ok_and(|stat| stat.kind != FileKind::Folder) {
            self.take_away(wanted, place)?;
        }
        fs::create_dir_all(place)?;
        let mode = wanted.version.as_ref().and_then(|version| version.mode).unwrap_or(0o755);
        Ok(fs::set_permissions(place, Mode::from_bits(mode | 0o700).permissions())?)
    }

    fn close_folder(&mut self, wanted: &Wanted, place: &Path) -> Result<()> {
        let mode = wanted.version.as_ref().and_then(|version| version.mode);
        let mode = mode.filter(|_| !place.is_symlink() && place.is_dir()).map(Mode::from_bits);
        Ok(mode.map_or(Ok(()), |mode| fs::set_permissions(place, mode.permissions()))?)
    }

    /// A folder goes only if it is empty, because whatever is left in it is no part of the breach.
    fn take_away(&mut self, wanted: &Wanted, place: &Path) -> Result<()> {
        if Stat::of(place)?.kind == FileKind::Folder {
            let _ = fs::remove_dir(place);
            return Ok(());
        }
        save_as(place, &self.displaced(&wanted.path)?)?;
        Ok(fs::remove_file(place)?)
    }

    fn put_back(&mut self, wanted: &Wanted, place: &Path, beside: bool) -> Result<()> {
        let present = Stat::of(place).ok();
        let draft = place.with_file_name(DRAFT);
        let outcome = self.write(wanted, &draft, present).and_then(|()| {
            match present.map(|stat| stat.kind) {
                None => {}
                Some(FileKind::Folder) => move_folder(place, &self.displaced(&wanted.path)?)?,
                Some(kind) if beside && !walk::is_ignored(self.tree, place) => {
                    let aside = fresh_name(place);
                    save_as(place, &aside)?;
                    let version = present.filter(|_| kind == FileKind::File).and_then(|stat| {
                        let id = hex(&id_of(&read_file(&aside, LARGEST_FILE).ok()?.0));
                        Some(Version { id, mode: Some(stat.mode), ..Version::default() })
                    });
                    self.done.beside.push(Wanted { path: self.tree.name_of(&aside), version });
                }
                Some(_) => save_as(place, &self.displaced(&wanted.path)?)?,
            }
            Ok(fs::rename(&draft, place)?)
        });
        outcome.inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Writes the wanted version at a path of our own.
    fn write(&mut self, wanted: &Wanted, to: &Path, present: Option<Stat>) -> Result<()> {
        let Some(version) = &wanted.version else { return Ok(()) };
        let bytes = match version.kind {
            Kind::File => self.contents.get(&wanted.path, &version.id)?,
            Kind::Link | Kind::Folder => Vec::new(),
        };
        fs::create_dir_all(to.parent().context(phrase!("the path names no file"))?)?;
        let _ = fs::remove_file(to);
        if version.kind == Kind::Link {
            return Ok(symlink(from_text(&version.id), to)?);
        }
        // The first release kept a file's mode beside its copy.
        let mode = version.mode.map(Mode::from_bits);
        let mode = mode.or_else(|| Copies::of(self.tree.data).mode(&version.id));
        let mode = mode.or(present.map(|stat| Mode::from_bits(stat.mode))).unwrap_or(Mode::PRIVATE);
        let mut file = private_files().write(true).create_new(true).open(to)?;
        file.write_all(&bytes)?;
        file.set_permissions(mode.permissions())?;
        Ok(sync(file)?)
    }

    fn displace_version(&mut self, wanted: &Wanted) -> Result<()> {
        let to = self.displaced(&wanted.path)?;
        self.write(wanted, &to, None)
    }

    /// A free name in the data directory for what was at `path`.
    fn displaced(&mut self, path: &str) -> Result<PathBuf> {
        let cannot_write = || tr!("cannot write to {}", self.tree.data.path().display());
        let folder = match &self.folder {
            Some(folder) => folder.clone(),
            None => {
                let all = self.tree.data.folder(DISPLACED);
                private::create_folder(&all).with_context(cannot_write)?;
                let time = jiff::Zoned::now().strftime("%Y-%m-%d-%H%M%S-").to_string();
                let made = tempfile::Builder::new().prefix(&time).rand_bytes(4).tempdir_in(all);
                self.folder.insert(made.with_context(cannot_write)?.keep()).clone()
            }
        };
        let to = folder.join(from_text(path.trim_start_matches('/')));
        ensure!(!path.split('/').any(|name| name == ".."), phrase!("the path leaves the project"));
        private::create_folder(to.parent().unwrap_or(&folder)).with_context(cannot_write)?;
        Ok(if to.symlink_metadata().is_ok() { fresh_name(&to) } else { to })
    }
}

/// Gives a file or symlink a second name, or copies it if `to` is on another disk.
fn save_as(place: &Path, to: &Path) -> Result<()> {
    let saved = match Stat::of(place)?.kind {
        FileKind::Link => symlink(fs::read_link(place)?, to),
        FileKind::File => fs::hard_link(place, to).or_else(|_| {
            let copied = fs::copy(place, to).and_then(|_| flush(File::open(to)?));
            copied.inspect_err(|_| drop(fs::remove_file(to)))
        }),
        FileKind::Folder | FileKind::Other => {
            bail!(phrase!("what is there now is not a regular file"))
        }
    };
    saved.with_context(|| tr!("cannot save the present version as {}", to.display()))
}

fn move_folder(place: &Path, to: &Path) -> Result<()> {
    let moved: io::Result<()> = fs::remove_dir(place).or_else(|_| fs::rename(place, to));
    moved.context(phrase!("a folder with other files is in its place; move that folder away"))
}
