//! What one decision has to say, collected until it is put into words.

use super::{Alert, Logged, MARK, Note, Notice};
use crate::state::{World, keep_last};
use intent_review_words::in_english;

const REMEMBERED_WARNINGS: usize = 20;

#[derive(Default)]
pub struct Outbox {
    items: Vec<Item>,
    pub alert: Option<Alert>,
    /// The reply should end by asking the model to submit the open review.
    pub asks_for_review: bool,
}

enum Item {
    Log(Logged),
    Tell(Notice),
    Note(Note),
    NoteMain(Note),
}

impl Outbox {
    pub fn log(&mut self, entry: Logged) {
        self.items.push(Item::Log(entry));
    }

    /// Tells the user. Most notices are logged too.
    pub fn tell(&mut self, notice: Notice) {
        self.items.push(Item::Tell(notice));
    }

    /// Tells the agent that the event is from.
    pub fn note(&mut self, note: Note) {
        self.items.push(Item::Note(note));
    }

    /// Tells the main agent, even if the event is a subagent's.
    pub fn note_main(&mut self, note: Note) {
        self.items.push(Item::NoteMain(note));
    }

    pub fn append(&mut self, mut other: Self) {
        self.items.append(&mut other.items);
    }

    /// Whether there is nothing to say, other than the lasting problems that `warned` lists.
    pub fn is_silent(&self, warned: &[String]) -> bool {
        let is_known = |item: &Item| match item {
            Item::Tell(notice) => notice.lasting().is_some_and(|key| warned.contains(&key)),
            Item::Log(_) | Item::Note(_) | Item::NoteMain(_) => false,
        };
        self.items.iter().all(is_known)
    }

    /// Puts everything into words, and adds it to the session's log and queues. The text waits
    /// there until a reply can carry it.
    pub fn post(&mut self, world: &mut World, agent: Option<&str>, now: u64) {
        let marked = |world: &mut World, agent, note: Note| {
            let text = format!("{MARK} {}\n", in_english(|| note.words(world)).trim_end());
            world.session.audience_mut(agent).queue(&text);
        };
        let language = world.language();
        for item in self.items.drain(..) {
            match item {
                Item::Log(entry) => world.session.record(now, entry.kind(), &entry, language),
                Item::Note(note) => marked(world, agent, note),
                Item::NoteMain(note) => marked(world, None, note),
                Item::Tell(notice) => {
                    let session = &mut world.session;
                    if let Some(key) = notice.lasting() {
                        if session.warned.contains(&key) {
                            continue;
                        }
                        session.warned.push(key);
                        keep_last(&mut session.warned, REMEMBERED_WARNINGS);
                    }

                    if let Some(kind) = notice.log_kind() {
                        session.record(now, kind, &notice, language);
                    }
                    session.notices.push(language.speak(|| notice.to_string()));
                }
            }
        }
    }
}
