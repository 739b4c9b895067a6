//! Answers the component's questions about what lies outside its folder.

mod paths;

use crate::DataDir;
use crate::copies::Copies;
use crate::index::Index;
use crate::path::{RealPath, to_text};
use crate::shelves::Cupboard;
use crate::spelling;
use crate::sys::process_token;
use crate::tree::{self, Tree};
use crate::wit::hooks::{Event, EventKind, StartKind};
use crate::wit::types::{Answer, Fact, Need};
use intent_review_rules::Casing;
use intent_review_tree::{
    Branch, Find, Home, IgnoresCase, Mask, Masking, Output, Question, Reply, Uncommitted,
};
use intent_review_tree::{Language, Response, Shelves, Stamp, TaskPane};
use std::path::Path;
use std::time::Duration;

/// The most that one call may wait in total. Harnesses give a hook 30 seconds or more.
const MOST_WAITING: Duration = Duration::from_secs(10);

/// These questions write nothing and need no snapshot, so they are answered in a replay too.
const ONLY_LOOKING: &[&str] = &[
    Find::NAME,
    Branch::NAME,
    Uncommitted::NAME,
    Home::NAME,
    IgnoresCase::NAME,
    Shelves::NAME,
    Stamp::NAME,
];

/// Answers the questions that only the receiver of an event can answer. They are asked on demand,
/// because an answer may be slow and is seldom needed.
pub(crate) trait Witness {
    fn harness_pid(&self) -> Option<u32>;

    fn parent_session(&self) -> Option<String> {
        None
    }

    /// What the model is about to be shown as the result of the call that has ended.
    fn output(&self) -> Option<String> {
        None
    }

    /// Hides some text of that result.
    fn mask(&self, _mask: Mask) -> Masking {
        Masking::Impossible
    }

    /// The chat command that opens the user's tasks inside the harness.
    fn task_pane(&self) -> Option<&'static str> {
        None
    }

    /// What the calls of one model response have in common.
    fn response(&self) -> Option<String> {
        None
    }

    /// The agent's last message of the turn that is ending.
    fn last_message(&self) -> Option<String> {
        None
    }
}

/// Reads from the projects that a session ran in earlier.
pub(crate) trait OtherProjects {
    /// The session's state in the project `root`, as opaque text, if it has any there.
    fn export(&self, root: RealPath, session: &str) -> Option<String>;
}

/// Answers the questions of one call.
pub(crate) struct Needs<'a> {
    data: &'a DataDir,
    root: &'a RealPath,
    others: &'a dyn OtherProjects,
    /// This is `None` when the call is one of the user's commands.
    event: Option<(&'a Event, &'a dyn Witness)>,
    copies: Copies,
    index: Index,
    waiting_left: Duration,
    /// Whether a policy was asked for a ruling and gave none.
    pub policy_failed: bool,
    /// The events are recorded ones, so the project's files must not be touched.
    pub is_replay: bool,
}

impl<'a> Needs<'a> {
    pub fn new(
        data: &'a DataDir,
        root: &'a RealPath,
        others: &'a dyn OtherProjects,
        event: Option<(&'a Event, &'a dyn Witness)>,
    ) -> Self {
        Self {
            data,
            root,
            others,
            policy_failed: false,
            is_replay: false,
            event,
            copies: Copies::of(data),
            index: Index::of(data),
            waiting_left: MOST_WAITING,
        }
    }

    /// The answers that nearly every call wants. Giving them unasked saves it a round.
    pub fn foreseen(&self, user_key: &str) -> serde_json::Result<Vec<Answer>> {
        let stamp = Cupboard::with_key(self.root, self.data, user_key).stamp();
        let ignores_case = spelling::casing(self.root) == Casing::Ignored;
        Ok(vec![
            answer(&Stamp::default(), &stamp)?,
            answer(&IgnoresCase { folder: to_text(self.root) }, &ignores_case)?,
        ])
    }

    pub fn meet(&mut self, need: Need) -> Fact {
        let root = self.root;
        let witness = self.event.map(|(_, witness)| witness);
        let tried = |outcome: anyhow::Result<String>| {
            Some(outcome.map_or_else(|error| Fact::Failed(format!("{error:#}")), Fact::Text))
        };
        let fact = match need {
            Need::Fingerprints(_) | Need::PutBack(_) if self.is_replay => None,
            Need::Other((name, question))
                if name == Language::NAME && (self.is_replay || self.event.is_none()) =>
            {
                tried(tree::reply(&question, |Language {}| Ok(crate::language::as_spoken())))
            }
            Need::Other((name, _)) if self.is_replay && !ONLY_LOOKING.contains(&&*name) => None,
            Need::Locate(path) => Some(Fact::Place(paths::locate(root, Path::new(&path)))),
            Need::ListFolder(listing) => Some(Fact::Entries(paths::list(&listing))),
            Need::ReadText(path) => paths::read_text(Path::new(&path)).map(Fact::Text),
            Need::Fingerprints(paths) => {
                Some(Fact::Fingerprints(paths.iter().map(paths::fingerprint).collect()))
            }
            Need::KeepCopy(path) => tried(self.copies.keep(Path::new(&path))),
            Need::PutBack(copy) => tried(self.copies.put_back(Path::new(&copy.path), &copy.digest)),
            Need::Policy(request) => {
                let fact = crate::policy::judge(self.data, request);
                self.policy_failed |= !matches!(fact, Fact::Ruling(_));
                Some(fact)
            }
            Need::Wait(milliseconds) => self.wait(Duration::from_millis(milliseconds.into())),
            Need::OwnProcess => witness
                .and_then(Witness::harness_pid)
                .and_then(process_token::token)
                .map(Fact::Text),
            Need::ProcessAlive(token) => process_token::is_alive(&token).map(Fact::Flag),
            Need::ParentSession => witness.and_then(Witness::parent_session).map(Fact::Text),
            Need::StateElsewhere(session) => self.state_elsewhere(&session),
            Need::Resumable(session) => {
                let transcript = self.index.stay(&session, root).and_then(|stay| stay.transcript);
                transcript.and_then(|path| path.try_exists().ok()).map(Fact::Flag)
            }
            Need::Forget(session) => {
                self.index.forget(&session, root);
                Some(Fact::Flag(true))
            }
            Need::Other((name, question)) => match name.as_str() {
                Output::NAME => witness
                    .and_then(Witness::output)
                    .and_then(|output| tried(tree::reply(&question, |Output {}| Ok(output)))),
                Reply::NAME => witness
                    .and_then(Witness::last_message)
                    .and_then(|text| tried(tree::reply(&question, |Reply {}| Ok(text)))),
                Response::NAME => witness
                    .and_then(Witness::response)
                    .and_then(|id| tried(tree::reply(&question, |Response {}| Ok(id)))),
                TaskPane::NAME => witness.and_then(Witness::task_pane).and_then(|command| {
                    tried(tree::reply(&question, |TaskPane {}| Ok(command.to_owned())))
                }),
                Mask::NAME => witness.and_then(|witness| {
                    tried(tree::reply(&question, |mask| Ok(witness.mask(mask))))
                }),
                _ => Tree { root, data: self.data }.answer(&name, &question).and_then(tried),
            },
        };
        fact.unwrap_or(Fact::Unavailable)
    }

    fn wait(&mut self, time: Duration) -> Option<Fact> {
        self.waiting_left = self.waiting_left.checked_sub(time)?;
        std::thread::sleep(time);
        Some(Fact::Flag(true))
    }

    fn state_elsewhere(&self, session: &str) -> Option<Fact> {
        let (event, _) = self.event?;
        // A session that starts afresh with an id that another project has seen is a new session.
        let carries_on = session != event.session
            || matches!(event.kind, EventKind::Start(StartKind::Resumed | StartKind::Forked));
        let mut stays = self.index.stays(session);
        stays.retain(|stay| stay.has_state);
        // State that was saved somewhere and is nowhere now is gone, and the user must hear that.
        let gone = (carries_on && !stays.is_empty()).then_some(Fact::Flag(true));
        let found = stays.into_iter().find_map(|stay| {
            if stay.root == *self.root {
                Some(Fact::Flag(true))
            } else if carries_on {
                self.others.export(stay.root, session).map(Fact::Text)
            } else {
                None
            }
        });
        found.or(gone)
    }
}

fn answer<Q: Question>(question: &Q, answer: &Q::Answer) -> serde_json::Result<Answer> {
    let key = intent_review_tree::key(Q::NAME, &serde_json::to_string(question)?);
    Ok(Answer { key, fact: Fact::Text(serde_json::to_string(answer)?) })
}
