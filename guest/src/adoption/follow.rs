//! Keeps the adopted constraints in step with their files.
//!
//! A constraint lapses when the user takes its sentence out. The agent must not be able to lift it
//! that way, so a sentence that goes while the agent is at work stays in force.

use super::{Sentences, moved};
use crate::constraints::layers;
use crate::context::Context;
use crate::messages::{Notice, Outbox};
use crate::state::{Adopted, AdoptedFile, Footing, Stamps, Standings, World, keep_last};
use crate::text::words_hash;
use crate::wit::hooks::{self, EventKind, Origin, StartKind};
use crate::wit::types::{Action, Call};
use intent_review_rules::{Casing, Effects};
use intent_review_tree::{
    FileKind, FileRef, InstructionFile, LeftOut, ReadInstructions, Reread, Stamp,
};
use std::cell::OnceCell;

/// A sentence is remembered to stand in this many linked worktrees.
const MOST_WORKTREES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Editor {
    User,
    Agent,
}

/// Whether an adopted file may have changed by the end of this call.
pub fn may_have_changed(stamps: &Stamps, call: &Call, cx: Context) -> bool {
    let only_looks = matches!(
        call.action,
        Action::Read(_) | Action::Search(_) | Action::Converse | Action::Inspect
    );
    !only_looks && stamp(&stamps.files, cx).is_some_and(|now| now != stamps.of_files)
}

/// The paths that a call's own text shows it to change. They are listed when first asked for, so a
/// project with no adopted file pays nothing.
pub struct Edits<'a> {
    effects: &'a Effects,
    paths: OnceCell<Vec<String>>,
}

impl<'a> Edits<'a> {
    pub fn of(effects: &'a Effects) -> Self {
        Self { effects, paths: OnceCell::new() }
    }

    /// Whether the call may change this file, in any worktree and on any disk.
    pub fn include(&self, file: &FileRef) -> bool {
        let paths = self.paths.get_or_init(|| {
            let written = self.effects.writes().into_iter().map(|(path, _)| path);
            written
                .chain(self.effects.removes())
                .map(|path| Casing::Ignored.key(&path).into_owned())
                .collect()
        });
        let ending = format!("/{}", file.name.trim_start_matches(['~', '/']));
        let ending = Casing::Ignored.key(&ending);
        paths.iter().any(|path| path.ends_with(&*ending))
    }
}

/// Notes the files that a call is about to change. It may never report back, or another session may
/// look at them first.
pub fn call_starts(
    Standings { project, user, .. }: &mut Standings,
    effects: &Effects,
    cx: Context,
) {
    let edits = Edits::of(effects);
    for known in project.files.iter_mut().chain(&mut user.files) {
        if edits.include(&known.file.at) {
            known.edited_by = Some(cx.session_id().to_owned());
        }
    }
}

fn stamp(files: &[FileRef], cx: Context) -> Option<String> {
    (!files.is_empty()).then(|| cx.facts.query(&Stamp { files: files.to_vec() }).given())?
}

/// Who has changed the instruction files, if they have changed since the last event. There is none
/// where the event is no occasion to look.
fn editor(world: &World, cx: Context) -> Option<Editor> {
    match &cx.event.kind {
        EventKind::Start(_) | EventKind::Message(_) if !cx.is_main() => None,
        EventKind::Start(StartKind::Compacted)
        | EventKind::Message(hooks::Message {
            origin: Origin::Generated | Origin::Reply, ..
        })
        | EventKind::Stop(_) => Some(Editor::Agent),
        EventKind::Start(_) | EventKind::Message(_) => {
            Some(if world.running.is_empty() { Editor::User } else { Editor::Agent })
        }
        EventKind::AfterCall(result) => {
            may_have_changed(&world.session.following.stamps, &result.call, cx)
                .then_some(Editor::Agent)
        }
        _ => None,
    }
}

/// Reads the adopted files again if the event is an occasion for that, and returns the blocks that no
/// agent has reviewed.
pub fn reread(world: &mut World, cx: Context, out: &mut Outbox) -> Vec<InstructionFile> {
    let editor = editor(world, cx);
    let files: Vec<FileRef> = world.standing.files().map(|one| one.file.at.clone()).collect();
    let stamps = &mut world.session.following.stamps;
    stamps.files.clone_from(&files);
    let Some(editor) = editor.filter(|_| !files.is_empty()) else { return Vec::new() };
    stamps.of_files = stamp(&files, cx).unwrap_or_default();
    let known: Vec<_> = world.standing.files().cloned().collect();
    // Some harnesses bring back the text that they read at the start, whatever has changed since.
    let starts = matches!(cx.event.kind, EventKind::Start(kind) if kind != StartKind::Compacted);
    let harness = starts.then(|| cx.event.harness.name.clone());
    let texts = cx.facts.query(&ReadInstructions { files, harness }).given().unwrap_or_default();

    note_own_copies(&mut world.standing, editor, cx);

    let World { session, standing, .. } = world;
    let (carried, worktree) = (&mut session.following.carried, standing.worktree.clone());
    carried.retain(|_| !starts);
    let mut new_text = Vec::new();
    for (known, text) in known.into_iter().zip(texts) {
        let (mut blocks, is_loaded) = match text {
            Reread::Text { blocks, is_loaded } => (blocks, is_loaded),
            Reread::Gone => (Vec::new(), false),
            Reread::Unread(cause) => {
                out.tell(Notice::CannotFollow(LeftOut { name: known.file.at.name, cause }));
                continue;
            }
        };
        let sentences = Sentences::of(&blocks);
        moved::follow(standing, &known.file, &sentences, cx.facts);
        let editor = if known.edited_by.is_some() { Editor::Agent } else { editor };
        let record = standing.keeping(known.file.kind.into());
        let mut is_edit_over = known.edited_by.as_deref() == Some(cx.session_id());
        for adopted in record.adopted.iter_mut().filter(|one| one.is_from(&known.file.at)) {
            let old = settle(adopted, &sentences, editor);
            is_edit_over |= old != adopted.footing;
            announce(adopted, old, worktree.as_ref(), cx, out);
            let hash = words_hash(&adopted.constraint.text);
            if adopted.footing != Footing::Written {
                carried.retain(|other| *other != hash);
            } else if starts && is_loaded && sentences.has(&adopted.constraint.text) {
                carried.push(hash);
            }
        }
        let own =
            record.files.iter_mut().filter(|one| is_edit_over && one.file.at == known.file.at);
        own.for_each(|one| one.edited_by = None);
        // An agent adds to its memory all the time, and those are not the user's words.
        blocks.retain(|block| !known.seen.contains(&words_hash(block)));
        if !blocks.is_empty() && known.file.kind != FileKind::Memory && !known.is_only_followed {
            new_text.push(InstructionFile { blocks, ..known.file });
        }
    }
    layers::refresh(world);
    new_text
}

/// In a linked worktree, notes which sentences its own copies have. Those must go on applying here
/// when the main worktree moves to a branch that lacks them.
fn note_own_copies(standing: &mut Standings, editor: Editor, cx: Context) {
    let (Some(worktree), record) = (&standing.worktree, &mut standing.project) else { return };
    let checkout = Some(cx.facts.situation.project_root.clone());
    let own = |known: &AdoptedFile| FileRef { checkout: checkout.clone(), ..known.file.at.clone() };
    let question =
        ReadInstructions { files: record.files.iter().map(own).collect(), harness: None };
    let texts = cx.facts.query(&question).given().unwrap_or_default();
    for (file, text) in question.files.iter().zip(texts) {
        let blocks = if let Reread::Text { blocks, .. } = text { blocks } else { Vec::new() };
        let sentences = Sentences::of(&blocks);
        for adopted in record.adopted.iter_mut().filter(|one| one.is_from(file)) {
            let Adopted { constraint, stands_in, .. } = adopted;
            if !sentences.has(&constraint.source_quote) {
                stands_in.retain(|other| other != worktree || editor == Editor::Agent);
            } else if !stands_in.contains(worktree) {
                stands_in.push(worktree.clone());
                keep_last(stands_in, MOST_WORKTREES);
            }
        }
    }
}

/// Gives the constraint the footing that it has in this text, and returns the one that it had.
fn settle(adopted: &mut Adopted, text: &Sentences, editor: Editor) -> Footing {
    let footing = if text.has(&adopted.constraint.source_quote) {
        Footing::Written
    } else if adopted.footing != Footing::Written {
        adopted.footing
    } else if editor == Editor::Agent || adopted.held_for == Some(text.hash()) {
        adopted.held_for = Some(text.hash());
        Footing::Held
    } else {
        Footing::Lapsed
    };
    std::mem::replace(&mut adopted.footing, footing)
}

/// A change that nobody sees here is told in the next session where somebody does.
fn announce(
    adopted: &mut Adopted,
    old: Footing,
    worktree: Option<&String>,
    cx: Context,
    out: &mut Outbox,
) {
    let (has_changed, attended) = (old != adopted.footing, cx.event.harness.attended);
    let stands_here = worktree.is_some_and(|it| adopted.stands_in.contains(it));
    if adopted.footing == Footing::Written && (old == Footing::Held || stands_here) {
        adopted.is_untold = false;
    } else if adopted.footing == Footing::Lapsed && stands_here {
        adopted.is_untold |= has_changed;
    } else if has_changed || adopted.is_untold && attended {
        adopted.is_untold = !attended;
        out.tell(Notice::Footing(Box::new(adopted.clone())));
    }
}
