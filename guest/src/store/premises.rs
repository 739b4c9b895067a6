//! Notes what a decision has seen of the folder, which is what a waiver rests on.

use crate::folder::{Folder, IoError, unless};
use crate::wit::waivers::Premise;
use std::cell::RefCell;

pub struct Observed<'a> {
    folder: &'a dyn Folder,
    /// This is `None` once a folder could not be listed.
    premises: RefCell<Option<Vec<Premise>>>,
}

impl<'a> Observed<'a> {
    pub fn new(folder: &'a dyn Folder) -> Self {
        Self { folder, premises: RefCell::new(Some(Vec::new())) }
    }

    pub fn into_premises(self) -> Option<Vec<Premise>> {
        self.premises.into_inner()
    }

    fn note(&self, premise: Premise) {
        if let Some(premises) = self.premises.borrow_mut().as_mut() {
            premises.push(premise);
        }
    }

    /// Lets `change` work on the names beside `path`. Returns whether its folder has been listed.
    fn beside(&self, path: &str, change: impl FnOnce(&mut Vec<String>, &str)) -> bool {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let mut premises = self.premises.borrow_mut();
        let names = premises.iter_mut().flatten().find_map(|premise| match premise {
            Premise::Folder((folder, names)) if folder == parent => Some(names),
            _ => None,
        });
        names.map(|names| change(names, name)).is_some()
    }
}

/// The other operations note nothing, because a decision that gives a waiver changes only marks.
impl Folder for Observed<'_> {
    fn read(&self, path: &str) -> Result<Vec<u8>, IoError> {
        // A record is never changed in place, so the names in its folder say all about it.
        if !self.beside(path, |_, _| ()) {
            self.note(Premise::File(path.to_owned()));
        }
        self.folder.read(path)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, IoError> {
        let listed = self.folder.list(path);
        match unless(IoError::Missing, listed.clone()) {
            Ok(names) => self.note(Premise::Folder((path.to_owned(), names.unwrap_or_default()))),
            Err(_) => drop(self.premises.take()),
        }
        listed
    }

    fn create(&self, path: &str, bytes: &[u8]) -> Result<(), IoError> {
        self.folder.create(path, bytes)?;
        self.beside(path, |names, new| names.push(new.to_owned()));
        Ok(())
    }

    fn remove(&self, path: &str) -> Result<(), IoError> {
        self.folder.remove(path)?;
        self.beside(path, |names, gone| names.retain(|name| name != gone));
        Ok(())
    }

    fn link(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.folder.link(from, to)
    }

    fn rename(&self, from: &str, to: &str) -> Result<(), IoError> {
        self.folder.rename(from, to)
    }

    fn create_folder(&self, path: &str) -> Result<(), IoError> {
        self.folder.create_folder(path)
    }

    fn remove_folder(&self, path: &str) -> Result<(), IoError> {
        self.folder.remove_folder(path)
    }

    fn sync_folder(&self, path: &str) -> Result<(), IoError> {
        self.folder.sync_folder(path)
    }
}
