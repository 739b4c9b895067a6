//! Keeps the adopted constraints in step with their files.
//!
//! A constraint lapses when the user takes its sentence out. The agent must not be able to lift it
//! that way, so a sentence that goes while the agent is at work stays in force.

use super::Sentences;
use crate::constraints::layers;
use crate::context::Context;
use crate::messages::{Notice, Outbox};
use crate::state::{Adopted, Footing, Stamps, World};
use crate::text::words_hash;
use crate::wit::hooks::{EventKind, StartKind};
use crate::wit::types::{Action, Call};
use intent_review_tree::{
    FileKind, FileRef, InstructionFile, LeftOut, ReadInstructions, Reread, Stamp,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Editor {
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

fn stamp(files: &[FileRef], cx: Context) -> Option<String> {
    (!files.is_empty()).then(|| cx.facts.query(&Stamp { files: files.to_vec() }).given())?
}

/// Reads the adopted files again if there is an `editor` to answer for changes, and returns the
/// blocks that no agent has reviewed.
pub fn reread(
    world: &mut World,
    editor: Option<Editor>,
    cx: Context,
    out: &mut Outbox,
) -> Vec<InstructionFile> {
    let known: Vec<_> = world.standing.files().cloned().collect();
    let files: Vec<FileRef> = known.iter().map(|one| one.file.at.clone()).collect();
    let stamps = &mut world.session.following.stamps;
    stamps.files.clone_from(&files);
    let Some(editor) = editor.filter(|_| !files.is_empty()) else { return Vec::new() };
    stamps.of_files = stamp(&files, cx).unwrap_or_default();
    // Some harnesses bring back the text that they read at the start, whatever has changed since.
    let starts = matches!(cx.event.kind, EventKind::Start(kind) if kind != StartKind::Compacted);
    let harness = starts.then(|| cx.event.harness.name.clone());
    let texts = cx.facts.query(&ReadInstructions { files, harness }).given().unwrap_or_default();

    let carried = &mut world.session.following.carried;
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
        let all = world.standing.keeping(known.file.kind.into()).adopted.iter_mut();
        for adopted in all.filter(|one| one.is_from(&known.file.at)) {
            let is_written = sentences.has(&adopted.constraint.source_quote);
            settle(adopted, is_written, editor, cx, out);
            let constraint = &adopted.constraint;
            if !is_written {
                carried.retain(|hash| *hash != words_hash(&constraint.text));
            } else if starts && is_loaded && sentences.has(&constraint.text) {
                carried.push(words_hash(&constraint.text));
            }
        }
        // An agent adds to its memory all the time, and those are not the user's words.
        blocks.retain(|block| !known.seen.contains(&words_hash(block)));
        if !blocks.is_empty() && known.file.kind != FileKind::Memory {
            new_text.push(InstructionFile { blocks, ..known.file });
        }
    }
    layers::refresh(world);
    new_text
}

fn settle(adopted: &mut Adopted, is_written: bool, editor: Editor, cx: Context, out: &mut Outbox) {
    let footing = match (is_written, adopted.footing, editor) {
        (true, ..) => Footing::Written,
        (false, Footing::Written, Editor::User) => Footing::Lapsed,
        (false, Footing::Written, Editor::Agent) => Footing::Held,
        (false, gone, _) => gone,
    };
    let old = std::mem::replace(&mut adopted.footing, footing);
    if (old, footing) == (Footing::Held, Footing::Written) {
        adopted.is_untold = false;
    } else if old != footing || adopted.is_untold && cx.event.harness.attended {
        adopted.is_untold = !cx.event.harness.attended;
        out.tell(Notice::Footing(Box::new(adopted.clone())));
    }
}
