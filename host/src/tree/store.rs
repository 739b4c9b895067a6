//! The contents of files, kept in the data directory and shared by all projects.
//!
//! Contents are named as git names them. So a file that git already holds needs neither to be read
//! nor to be copied until a breach concerns it.

use super::git::Repositories;
use super::{Tree, folder};
use crate::copies::Copies;
use crate::sys::fs::{private_files, read_file, set_times_to_now};
use crate::{DataDir, private};
use anyhow::{Context, Result, ensure};
use gix_hash::ObjectId;
use intent_review_words::{phrase, tr};
use sha1::{Digest, Sha1};
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

pub(crate) const LARGEST_FILE: u64 = 64 << 20;

pub(super) type Id = [u8; 20];

pub(super) fn id_of(bytes: &[u8]) -> Id {
    Sha1::new()
        .chain_update(format!("blob {}\0", bytes.len()))
        .chain_update(bytes)
        .finalize()
        .into()
}

pub(super) fn hex(id: &Id) -> String {
    ObjectId::from(*id).to_string()
}

pub(super) fn id_from_hex(name: &str) -> Option<Id> {
    ObjectId::from_hex(name.as_bytes()).ok()?.as_bytes().try_into().ok()
}

/// Whether `name` is the name of these contents. The first release named its copies by SHA-256.
pub(super) fn is_named(bytes: &[u8], name: &str) -> bool {
    if name.len() == 64 { private::digest(bytes) == name } else { hex(&id_of(bytes)) == name }
}

pub(super) struct Store(pub PathBuf);

impl Store {
    pub fn of(data: &DataDir) -> Self {
        Self(folder(data, "objects"))
    }

    /// Keeps the contents under their name. Returns how many bytes that has added.
    ///
    /// The file is written in place, which takes half the time of a draft and a rename. That is safe
    /// because every writer writes the same bytes, and every reader checks them against the name.
    pub fn put(&self, name: &str, bytes: &[u8]) -> io::Result<u64> {
        let (path, length) = (self.0.join(name), bytes.len() as u64);
        let open = || private_files().write(true).create(true).truncate(false).open(&path);
        let mut file = open().or_else(|_| private::create_folder(&self.0).and_then(|()| open()))?;
        if file.metadata()?.len() == length && fs::read(&path)? == bytes {
            return set_times_to_now(&path).map(|()| 0);
        }
        file.write_all(bytes).map(|()| length)
    }
}

/// Finds contents by their name, wherever they are kept.
pub(super) struct Contents<'a> {
    tree: Tree<'a>,
    repositories: Repositories,
}

impl<'a> Contents<'a> {
    pub fn of(tree: Tree<'a>) -> Self {
        Self { tree, repositories: Repositories::default() }
    }

    /// The contents called `name`, which were once at `path`.
    pub fn get(&mut self, path: &str, name: &str) -> Result<Vec<u8>> {
        // The name comes from the project's state, which anyone may have written.
        ensure!(name.bytes().all(|byte| byte.is_ascii_hexdigit()), "{name:?} names no copy");
        let mut damaged = None;
        for copy in [Store::of(self.tree.data).0.join(name), Copies::of(self.tree.data).path(name)]
        {
            match read_file(&copy, u64::MAX) {
                Ok((bytes, _)) if is_named(&bytes, name) => return Ok(bytes),
                Ok(_) => damaged = Some(copy),
                Err(_) => {}
            }
        }
        let repository = self.repositories.holding(self.tree, path);
        let in_git = repository.and_then(|repository| repository.blob(name));
        in_git.filter(|bytes| is_named(bytes, name)).with_context(|| match damaged {
            Some(copy) => tr!("the copy {} is damaged", copy.display()),
            None => phrase!("the copy is no longer there").to_owned(),
        })
    }
}
