//! Answers what instruction files say now, and whether a harness loads that by itself.

use super::gather::{Gathered, Gathering};
use super::places::Places;
use super::search::Search;
use super::{Worktree, file};
use crate::harness::{self, Harness};
use crate::sys::fs::Stat;
use intent_review_tree::{FileRef, ReadInstructions, Reread};
use std::io::ErrorKind;

pub(crate) fn reread(tree: impl Worktree, question: &ReadInstructions) -> Vec<Reread> {
    let places = &Places::new(tree.root());
    let harness =
        harness::all().find(|harness| question.harness.as_deref() == Some(harness.name()));
    let loaded = harness.map(|harness| loaded(tree, places, harness)).unwrap_or_default();
    question.files.iter().map(|at| read(places, at, &loaded)).collect()
}

/// The files that the harness is sure to load in this worktree.
fn loaded(tree: impl Worktree, places: &Places, harness: &dyn Harness) -> Vec<Gathered> {
    let reading = harness.instructions(&places.start());
    let mut gathering = Gathering::new(tree, places, &reading.excluded);
    let sources = reading.at_start.into_iter().filter(|source| source.is_loaded);
    gathering.add(sources, &mut Search::new(places, false));
    gathering.files.retain(|file| file.visits.iter().any(|visit| visit.is_loaded));
    gathering.files
}

fn read(places: &Places, at: &FileRef, loaded: &[Gathered]) -> Reread {
    let real = match places.locate(at) {
        Ok(real) => real,
        Err(cause) => return Reread::Unread(cause),
    };
    if real
        .metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    {
        return Reread::Gone;
    }
    match file::read(&real) {
        Ok(document) => {
            let here = places.locate_here(&at.name).and_then(|here| Stat::of(&here).ok());
            let is_same = |file: &Gathered| {
                Some(file.stat) == here && file.document.blocks == document.blocks
            };
            Reread::Text { is_loaded: loaded.iter().any(is_same), blocks: document.blocks }
        }
        Err(cause) => Reread::Unread(cause),
    }
}
