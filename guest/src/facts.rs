//! What the host has said about the world outside our folder, and what it has yet to be asked.
//!
//! Looking up a fact that is not known yet notes the question and gives `None`. The code carries on
//! as if the fact were unavailable. The engine then throws that result away and asks the host.

use crate::wit::types::{self, Fact, Listing, Need, Question, Situation};
use crate::wit::waivers::{OtherAnswer, Premise};
use intent_review_rules::{Casing, Disk, Place, PlaceKind, Site};
use intent_review_tree::{
    self as tree, Branch, CheckedOut, Find, IgnoresCase, Uncommitted, UncommittedFile,
};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

/// Folders that tools fill, which are not searched for protected files or glob matches.
const GENERATED: [&str; 7] =
    [".git", ".intent-review", "node_modules", "target", ".venv", "venv", "__pycache__"];
/// Begins the key of a question about a file's text.
const READ: &str = "read ";
pub const MAX_ENTRIES: u32 = 20_000;
/// Past this many questions about one call, paths are judged by their spelling.
const MAX_DISK_QUESTIONS: usize = 4_000;

/// The host's answer to one of the questions in `intent-review-tree`.
pub enum Answer<T> {
    Given(T),
    Failed(String),
    /// The host does not know the question.
    Unavailable,
    /// The host has yet to be asked.
    Awaited,
}

impl<T> Answer<T> {
    pub fn given(self) -> Option<T> {
        if let Self::Given(answer) = self { Some(answer) } else { None }
    }
}

pub struct Facts<'a> {
    pub situation: &'a Situation,
    answers: BTreeMap<&'a str, &'a Fact>,
    asked: RefCell<BTreeSet<String>>,
    open: RefCell<Vec<Question>>,
    root_ignores_case: OnceCell<Option<bool>>,
}

impl<'a> Facts<'a> {
    pub fn new(situation: &'a Situation) -> Self {
        let answers = situation.answers.iter().map(|one| (one.key.as_str(), &one.fact)).collect();
        let (asked, open, root_ignores_case) = Default::default();
        Self { situation, answers, asked, open, root_ignores_case }
    }

    /// The answer to a question, if the host has given it. Each need must have its own `key`.
    pub fn ask(&self, key: String, need: impl FnOnce() -> Need) -> Option<&'a Fact> {
        let known = self.answers.get(key.as_str()).copied();
        if known.is_none()
            && !self.situation.last_round
            && self.asked.borrow_mut().insert(key.clone())
        {
            self.open.borrow_mut().push(Question { key, need: need() });
        }
        known
    }

    /// Equal questions are asked only once in a decision, and get the same answer in every round.
    pub fn query<Q: tree::Question>(&self, question: &Q) -> Answer<Q::Answer> {
        let (key, json) = encoded(question);
        match self.ask(key, || Need::Other((Q::NAME.to_owned(), json))) {
            Some(Fact::Text(answer)) => {
                serde_json::from_str(answer).map_or(Answer::Unavailable, Answer::Given)
            }
            Some(Fact::Failed(cause)) => Answer::Failed(cause.clone()),
            None if !self.situation.last_round => Answer::Awaited,
            _ => Answer::Unavailable,
        }
    }

    /// The premise that the host would give this answer.
    pub fn premise<Q: tree::Question>(question: &Q, answer: &Q::Answer) -> Premise {
        let text = serde_json::to_string(answer).unwrap_or_default();
        Premise::Answer(OtherAnswer { name: Q::NAME.into(), question: encoded(question).1, text })
    }

    /// Whether the host has answered this question already. It is not asked.
    pub fn knows(&self, question: &impl tree::Question) -> bool {
        self.answers.contains_key(encoded(question).0.as_str())
    }

    /// Whether this decision has asked for the text of a file.
    pub fn has_read_a_file(&self) -> bool {
        self.answers.keys().any(|key| key.starts_with(READ))
    }

    pub fn text(&self, key: String, need: impl FnOnce() -> Need) -> Option<&'a str> {
        match self.ask(key, need)? {
            Fact::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn flag(&self, key: String, need: impl FnOnce() -> Need) -> Option<bool> {
        match self.ask(key, need)? {
            Fact::Flag(flag) => Some(*flag),
            _ => None,
        }
    }

    /// Whether every question so far has been answered, so that the results so far are final.
    /// Check this before asking for anything that is slow or that changes something.
    pub fn complete(&self) -> bool {
        self.open.borrow().is_empty()
    }

    pub fn questions(&self) -> Vec<Question> {
        self.open.take()
    }

    pub fn site<'s>(&'s self, home: Option<&'s str>, scratch: &'s [String]) -> Site<'s> {
        Site { root: &self.situation.project_root, home, scratch, disk: self }
    }

    /// How the project's disk compares names.
    pub fn casing(&self) -> Casing {
        self.site(None, &[]).casing()
    }

    pub fn absolute(&self, relative: &str) -> String {
        let root = &self.situation.project_root;
        if relative.is_empty() {
            root.clone()
        } else {
            format!("{}/{relative}", root.trim_end_matches('/'))
        }
    }

    /// The path from the project root, if it lies below it.
    pub fn relative<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_prefix(self.situation.project_root.trim_end_matches('/'))?.strip_prefix('/')
    }

    /// What is under a folder, up to `MAX_ENTRIES`.
    pub fn listing(&self, folder: &str, depth: u32) -> Option<&'a [String]> {
        let skip = || GENERATED.map(String::from).into();
        let need = || {
            Need::ListFolder(Listing {
                folder: folder.to_owned(),
                depth,
                skip: skip(),
                limit: MAX_ENTRIES,
            })
        };
        match self.ask_disk(format!("list {depth} {folder}"), need)? {
            Fact::Entries(entries) => Some(entries),
            _ => None,
        }
    }

    fn has_asked_enough(&self) -> bool {
        self.situation.answers.len() + self.open.borrow().len() >= MAX_DISK_QUESTIONS
    }

    fn query_disk<Q: tree::Question>(&self, question: &Q) -> Answer<Q::Answer> {
        if self.has_asked_enough() { Answer::Unavailable } else { self.query(question) }
    }

    fn ask_disk(&self, key: String, need: impl FnOnce() -> Need) -> Option<&'a Fact> {
        if self.has_asked_enough() {
            return self.answers.get(key.as_str()).copied();
        }
        self.ask(key, need)
    }
}

/// The question's key, and the question as JSON.
fn encoded<Q: tree::Question>(question: &Q) -> (String, String) {
    let json = serde_json::to_string(question).unwrap_or_default();
    (tree::key(Q::NAME, &json), json)
}

impl Disk for Facts<'_> {
    fn locate(&self, path: &str) -> Option<Place> {
        let Fact::Place(place) =
            self.ask_disk(["locate ", path].concat(), || Need::Locate(path.to_owned()))?
        else {
            return None;
        };
        let kind = match place.kind {
            types::PlaceKind::Missing => PlaceKind::Missing,
            types::PlaceKind::File => PlaceKind::File,
            types::PlaceKind::Folder => PlaceKind::Folder,
        };
        Some(Place { real: place.real.clone(), kind, root: place.root.clone() })
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        self.listing(folder, depth)
            .filter(|entries| entries.len() < MAX_ENTRIES as usize)
            .map(<[String]>::to_vec)
    }

    fn find(&self, root: &str, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let [root, folder, pattern] = [root, folder, pattern].map(String::from);
        match self.query_disk(&Find {
            root,
            folder,
            pattern,
            skip: GENERATED.map(String::from).into(),
        }) {
            Answer::Given(names) => Some(names),
            // Until the host has answered, there is no need to have it list the folder instead.
            Answer::Awaited => Some(Vec::new()),
            Answer::Failed(_) | Answer::Unavailable => None,
        }
    }

    fn read(&self, path: &str) -> Option<String> {
        self.text([READ, path].concat(), || Need::ReadText(path.to_owned())).map(String::from)
    }

    fn ignores_case(&self, folder: &str) -> Option<bool> {
        let question = || IgnoresCase { folder: folder.to_owned() };
        if folder == self.situation.project_root {
            return *self.root_ignores_case.get_or_init(|| self.query(&question()).given());
        }
        self.query_disk(&question()).given()
    }

    fn checkout(&self, folder: &str) -> Option<CheckedOut> {
        self.query_disk(&Branch { folder: folder.to_owned() }).given()?
    }

    fn uncommitted(&self, root: &str, patterns: &[String]) -> Option<Vec<UncommittedFile>> {
        self.query_disk(&Uncommitted { root: root.to_owned(), patterns: patterns.to_vec() }).given()
    }
}
