//! Snapshots of the project's files, which answer the component's question "what has changed?".
//!
//! Everything here gathers facts, or carries out a restore that the component has asked for. The
//! crate `intent-review-tree` defines the questions. Start reading at `look.rs`.
//!
//! No program is ever started, so git's hooks, filters and file monitor never run.

pub(crate) mod activity;
mod cleanup;
mod generated;
mod git;
mod identify;
mod instructions;
pub(crate) mod kept;
mod ledger;
mod look;
mod outside;
mod parallel;
mod quotes;
mod restore;
mod scan;
mod signals;
mod snapshot;
mod store;
mod texts;
mod tracked;
mod walk;

pub(crate) use cleanup::clean_up;
pub(crate) use store::LARGEST_FILE;
pub(crate) use texts::is_binary;

use crate::DataDir;
use crate::data_dir::home;
use crate::exact_path::{from_text, to_text};
use crate::instructions::{find, reread};
use crate::path::RealPath;
use crate::policy::Policy;
use crate::shelves::Cupboard;
use crate::spelling;
use anyhow::Result;
use intent_review_rules::Casing;
use intent_review_tree::Language;
use intent_review_tree::{
    Branch, Check, Find, Hold, Home, IgnoresCase, Look, Question, Quotes, Restore, Texts,
    Uncommitted,
};
use intent_review_tree::{FindInstructions, Policies, ReadInstructions};
use intent_review_tree::{Shelve, Shelves, Stamp};
use std::path::{Path, PathBuf};

/// One project's files, and the place where their snapshots are kept.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub root: &'a RealPath,
    pub data: &'a DataDir,
}

impl Tree<'_> {
    /// The answer as JSON, or `None` if the question is not one about the tree.
    pub fn answer(self, name: &str, question: &str) -> Option<Result<String>> {
        Some(match name {
            Look::NAME => reply(question, |look| look::look(self, look)),
            Hold::NAME => reply(question, |hold| ledger::hold(self, hold)),
            Check::NAME => reply(question, |check| Ok(restore::check(self, &check))),
            Restore::NAME => reply(question, |restore| restore::restore(self, restore)),
            Texts::NAME => reply(question, |texts| Ok(texts::read(self, &texts))),
            Quotes::NAME => reply(question, |quotes| Ok(quotes::find(self, &quotes))),
            Find::NAME => reply(question, |find| Ok(walk::find(&find))),
            IgnoresCase::NAME => reply(question, |IgnoresCase { folder }| {
                Ok(spelling::casing(Path::new(&folder)) == Casing::Ignored)
            }),
            Branch::NAME => reply(question, |branch| Ok(git::branch(&branch))),
            Uncommitted::NAME => reply(question, |files| git::uncommitted(self, &files)),
            Home::NAME => reply(question, |Home {}| Ok(home().as_deref().map(to_text))),
            Language::NAME => {
                reply(question, |Language {}| Ok(crate::language::preference(Some(self.data))))
            }
            Policies::NAME => reply(question, |Policies {}| {
                Ok(Policy::all(self.data).into_iter().map(|policy| policy.name).collect())
            }),
            Shelves::NAME => reply(question, |_: Shelves| Ok(self.cupboard().read())),
            Shelve::NAME => reply(question, |shelve| self.cupboard().shelve(shelve)),
            Stamp::NAME => reply(question, |Stamp { files }| match &files[..] {
                [] => Ok(self.cupboard().stamp()),
                files => Ok(crate::instructions::stamp(self, files)),
            }),
            FindInstructions::NAME => reply(question, |asked| Ok(find(self, &asked))),
            ReadInstructions::NAME => reply(question, |asked| Ok(reread(self, &asked))),
            _ => return None,
        })
    }

    fn casing(self) -> Casing {
        spelling::casing(self.root)
    }

    fn cupboard(&self) -> Cupboard<'_> {
        Cupboard::of(self.root, self.data)
    }

    /// The earlier contents of a changed file, by the name that its breach gives.
    pub fn earlier(self, path: &str, name: &str) -> Result<Vec<u8>> {
        store::Contents::of(self).get(path, name)
    }

    /// Where a path of a snapshot is on disk.
    pub fn locate(self, path: &str) -> PathBuf {
        if path.is_empty() { self.root.to_path_buf() } else { self.root.join(from_text(path)) }
    }

    /// The inverse of [`Self::locate`].
    fn name_of(self, path: &Path) -> String {
        to_text(path.strip_prefix(self.root).unwrap_or(path))
    }
}

pub(crate) fn reply<Q: Question>(
    question: &str,
    answer: impl FnOnce(Q) -> Result<Q::Answer>,
) -> Result<String> {
    Ok(serde_json::to_string(&answer(serde_json::from_str(question)?)?)?)
}

/// The folder that holds a path of a snapshot. The root is the empty path.
fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn folder(data: &DataDir, name: &str) -> PathBuf {
    data.folder("snapshots").join(name)
}
