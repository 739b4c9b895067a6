//! Answers which instruction files any harness would read in a project.

use super::gather::{Gathered, Gathering};
use super::places::Places;
use super::search::Search;
use super::{Worktree, file};
use crate::exact_path::to_text;
use crate::harness;
use crate::harness::reading::{Origin, Source};
use intent_review_rules::composed;
use intent_review_tree::{FileKind, FileRef, FindInstructions, InstructionFile, Instructions};
use std::path::Path;

pub(crate) fn find(tree: impl Worktree, question: &FindInstructions) -> Instructions {
    let places = &Places::new(tree.root());
    let (mut at_start, mut nested) = (Vec::new(), Vec::new());
    for reading in harness::all().map(|harness| harness.instructions(&places.start())) {
        at_start.extend(reading.at_start);
        nested.extend(reading.nested);
    }
    let (memory, others): (Vec<Source>, _) =
        at_start.into_iter().partition(|it| it.origin == Origin::Memory);
    let (in_root, outside): (Vec<Source>, _) =
        others.into_iter().partition(|it| it.folder == *places.root);

    // The files that come last are the first to be left out.
    let mut gathering = Gathering::new(tree, places, &[]);
    let search = || Search::new(places, question.is_thorough);
    gathering.add(in_root, &mut search());
    gathering.add(outside, &mut search());
    gathering.add(search().nested(tree, &nested), &mut search());
    gathering.add(memory, &mut search());

    let files = gathering.files.into_iter().filter(|file| !file.document.blocks.is_empty());
    let files: Vec<_> = files.filter_map(|file| describe(places, file)).collect();
    // A file that the project may not import can still be reached from the user's own.
    let mut left_out = gathering.left_out;
    left_out.retain(|out| {
        files.iter().all(|it| it.at.name != out.name && !it.aliases.contains(&out.name))
    });
    Instructions { files, left_out }
}

fn describe(places: &Places, file: Gathered) -> Option<InstructionFile> {
    let kinds = [FileKind::UserWide, FileKind::Project, FileKind::Memory];
    let kind =
        kinds.into_iter().find(|kind| file.visits.iter().any(|visit| visit.kind == *kind))?;
    let mut widest = file.visits.iter().filter(|visit| visit.kind == kind);
    let first = widest.next()?;
    let scope = widest.fold(first.scope.clone(), |scope, visit| scope.with(&visit.scope));

    let blocks = file.document.blocks;
    let at = if kind == FileKind::Project && file.real.starts_with(places.top()) {
        in_worktree(places, &file.real, &blocks)
    } else {
        // The user's symlink outlasts its target, which a dotfile manager may replace.
        let path = if first.path.starts_with(places.top()) { &*file.real } else { &first.path };
        FileRef { name: places.name_from_anywhere(path), checkout: None }
    };
    let paths = file.visits.iter().map(|visit| &*visit.path).chain([&*file.real]);
    let mut aliases: Vec<_> = paths.map(|path| places.name(path)).collect();
    aliases.push(composed(&at.name).into_owned());
    aliases.retain(|alias| *alias != at.name);
    aliases.sort();
    aliases.dedup();
    Some(InstructionFile { at, aliases, kind, folder: scope.folder, paths: scope.paths, blocks })
}

/// Names the main worktree's copy of a file if that says the same, because it outlasts this one.
fn in_worktree(places: &Places, real: &Path, blocks: &[String]) -> FileRef {
    let is_inside = real.starts_with(&places.root);
    let name = places.name(real);
    let twin = places.in_main(real).and_then(|twin| {
        let name = if is_inside { name.clone() } else { places.name_from_anywhere(&twin) };
        let at = FileRef { name, checkout: None };
        let says_same =
            twin.exists() && file::read(&places.locate(&at).ok()?).ok()?.blocks == blocks;
        says_same.then_some(at)
    });
    twin.unwrap_or_else(|| {
        let checkout = (is_inside && places.is_linked()).then(|| to_text(&places.root));
        FileRef { name, checkout }
    })
}
