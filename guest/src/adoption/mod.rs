//! Adoption: the rules in instruction files such as CLAUDE.md become standing constraints.
//!
//! The user asks for it, which opens a review whose sources are the files. The model submits the
//! sentences as it would for a message, and `gate/from_file.rs` checks its entries. From then on,
//! `follow.rs` keeps the constraints in step with the files.

pub mod follow;
mod moved;

use crate::constraints::layers;
use crate::context::Context;
use crate::facts::Facts;
use crate::gate::message::chat_command;
use crate::messages::{Notice, Outbox, Summary, adoption};
use crate::state::{
    Adopted, AdoptedFile, Adoption, Constraint, Following, Footing, Standings, World, keep_last,
};
use crate::text::{without_markup, words_hash};
use crate::wit::hooks::{Message, Origin};
use intent_review_tree::{
    FileKind, FindInstructions, InstructionFile, Instructions, LeftOut, Unread,
};

/// Blocks that have left a file are remembered too, because another branch may bring them back.
const REMEMBERED_BLOCKS: usize = 20_000;

/// The instruction files or, if there is none that can be read, those that cannot.
pub type Found = Result<Instructions, Vec<LeftOut>>;

/// Tells the user, once for each project, that its files can be adopted.
pub fn offer(standing: &mut Standings, cx: Context, out: &mut Outbox) {
    let is_known = standing.project.was_offered || standing.project.is_requested;
    if is_known || !cx.event.harness.attended || cx.facts.situation.user_key.is_empty() {
        return;
    }
    let found = cx.facts.query(&FindInstructions { is_thorough: false }).given();
    let is_new = |file: &InstructionFile| {
        file.kind != FileKind::Memory
            && !standing.files().any(|one| one.file.at.name == file.at.name)
    };
    let files = found.unwrap_or_default().files.into_iter().filter(is_new);
    let names: Vec<String> = files.map(|file| file.at.name).collect();
    if !names.is_empty() {
        standing.project.was_offered = true;
        out.tell(Notice::Offer(names));
    }
}

pub fn find(facts: &Facts) -> Found {
    let found = facts.query(&FindInstructions { is_thorough: true }).given().unwrap_or_default();
    if found.files.is_empty() { Err(found.left_out) } else { Ok(found) }
}

/// The files, if the user asks to adopt them with this very message, or has asked in a terminal.
pub fn asked(world: &World, message: &Message, cx: Context) -> Option<Found> {
    let in_terminal = world.standing.project.is_requested
        && message.origin == Origin::Typed
        && world.session.following.open_adoption().is_none_or(|open| !open.is_asked);
    (in_terminal || chat_command(cx.event) == Some("adopt")).then(|| find(cx.facts))
}

/// Adds the files to the review that the user's prompt has just opened.
pub fn open(
    world: &mut World,
    asked: Option<Found>,
    new_text: Vec<InstructionFile>,
    cx: Context,
    out: &mut Outbox,
) {
    let World { session, standing, .. } = world;
    session.following.adoption.take_if(|adoption| adoption.is_submitted);
    let mut adoption = Adoption { review: session.reviews.opened, ..Adoption::default() };
    match asked {
        Some(Ok(Instructions { files, left_out })) => {
            adoption = Adoption { is_asked: true, files, left_out, ..adoption };
        }
        Some(Err(left_out)) => {
            standing.project.is_requested = false;
            return out.tell(Notice::NothingToAdopt(left_out));
        }
        None if session.following.adoption.is_some() => return,
        None => adoption.files = new_text,
    }
    // An import can name any file of the project.
    let hidden: Vec<_> = session.rules().filter_map(|rule| rule.hidden()).collect();
    let hidden: Vec<_> = hidden.iter().map(|paths| paths.places(&cx.site())).collect();
    let is_hidden = |file: &mut InstructionFile| hidden.iter().any(|it| it.matches(&file.at.name));
    for file in adoption.files.extract_if(.., is_hidden) {
        adoption.left_out.push(LeftOut { name: file.at.name, cause: Unread::Forbidden });
    }
    if adoption.is_asked || !adoption.files.is_empty() {
        session.main.owed += &adoption::request(&adoption, standing);
        session.following.adoption = Some(adoption);
    }
}

/// Stores what a submission has adopted, and shows the user the result.
pub fn finish(world: &mut World, adopted: Vec<Constraint>, out: &mut Outbox) {
    let World { session, standing, .. } = world;
    let Following { adoption: Some(adoption), lifted, .. } = &mut session.following else { return };
    let is_reviewed = session.reviews.covered(adoption.review).next().is_none();
    if adopted.is_empty() && (adoption.is_submitted || !is_reviewed) {
        return;
    }
    let is_complete = adoption.is_asked && !adoption.is_submitted;
    adoption.is_submitted = true;
    adoption.files.iter().for_each(|file| mark_seen(standing, file).is_only_followed = false);
    if is_complete {
        (standing.project.was_offered, standing.project.is_requested) = (true, false);
    }
    let (files, left_out) = (
        adoption.files.iter().map(|file| file.at.name.clone()).collect(),
        adoption.left_out.clone(),
    );
    let new: Vec<String> = adopted.iter().map(Constraint::identity).collect();
    for constraint in adopted {
        lifted.retain(|lifted| *lifted != constraint.identity());
        let mut new = Adopted { constraint, ..Adopted::default() };
        let is_followed = |file: &InstructionFile| standing.files().any(|it| it.file.at == file.at);
        // The sentence is from a worktree's own copy, so elsewhere it waits for the merge.
        if adoption.files.iter().any(|file| new.is_from(&file.at) && !is_followed(file)) {
            (new.footing, new.stands_in) =
                (Footing::Lapsed, Vec::from_iter(standing.worktree.clone()));
        }
        store(&mut standing.keeping(new.constraint.source).adopted, new);
    }
    let knows_all = session.main.revision == session.revision;
    layers::refresh(world);
    let session = &mut world.session;
    if knows_all {
        session.main.revision = session.revision;
    }
    let is_shown = |one: &&Constraint| {
        let is_lifted = session.following.has_lifted(one);
        one.is_adopted() && !is_lifted && (is_complete || new.contains(&one.identity()))
    };
    let constraints: Vec<_> = world.settings.pins().filter(is_shown).cloned().collect();
    if is_complete || !constraints.is_empty() {
        out.tell(Notice::Adopted(Box::new(Summary { is_complete, constraints, files, left_out })));
    }
}

fn store(all: &mut Vec<Adopted>, mut new: Adopted) {
    let constraint = &new.constraint;
    if let Some(old) = all.iter().find(|old| constraint.supersedes(&old.constraint))
        && old.footing != Footing::Lapsed
    {
        new.footing = Footing::Written;
    }
    all.retain(|old| !constraint.supersedes(&old.constraint));
    // The id may be that of a sentence which has lapsed, and which another branch can bring back.
    let free =
        Constraint::free_id(&format!("{}-", constraint.id), all.iter().map(|it| &it.constraint));
    if let Some(old) = all.iter_mut().find(|old| old.constraint.id == constraint.id) {
        old.constraint.id = free;
    }
    all.push(new);
}

/// Notes that none of the file's present blocks needs another review.
fn mark_seen<'a>(standing: &'a mut Standings, file: &InstructionFile) -> &'a mut AdoptedFile {
    let files = &mut standing.keeping(file.kind.into()).files;
    let at =
        files.iter().position(|known| known.file.at.name == file.at.name).unwrap_or_else(|| {
            files.push(AdoptedFile { is_only_followed: true, ..AdoptedFile::default() });
            files.len() - 1
        });
    let known = &mut files[at];
    // The copy that is followed may pass to the main worktree, but not to another linked one.
    let is_first = known.file.at.name.is_empty();
    let at = if is_first || file.at.checkout.is_none() { &file.at } else { &known.file.at };
    known.file = InstructionFile { at: at.clone(), blocks: Vec::new(), ..file.clone() };
    for hash in file.blocks.iter().map(|block| words_hash(block)) {
        if !known.seen.contains(&hash) {
            known.seen.push(hash);
        }
    }
    keep_last(&mut known.seen, REMEMBERED_BLOCKS);
    known
}

/// The text of an instruction file, in the form in which quotes are looked for.
pub struct Sentences(String);

impl Sentences {
    pub fn of(blocks: &[String]) -> Self {
        Self(without_markup(&blocks.join("\n")))
    }

    pub fn hash(&self) -> u32 {
        words_hash(&self.0)
    }

    pub fn has(&self, quote: &str) -> bool {
        let quote = without_markup(quote);
        !quote.is_empty() && self.0.contains(&quote)
    }
}
