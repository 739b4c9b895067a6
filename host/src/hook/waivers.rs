//! Keeps the component's waivers from one hook to the next, so that an event which it has no use for
//! starts no sandbox. `wit/waivers.wit` says what a waiver promises.
//!
//! A session has one small file of them. Whatever goes wrong with it, the event goes to the component.

use crate::index::Index;
use crate::runtime::COMPONENT_SHA256;
use crate::sys::fs::{private_files, version_numbers, write_all_at};
use crate::tree::Tree;
use crate::wit::hooks::{CallResult, Event, EventKind};
use crate::wit::types::Call;
use crate::wit::waivers::{OtherAnswer, Premise, Waiver};
use crate::{lock, roots};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;
use std::time::Duration;

/// The file keeps the latest waivers for this many events.
const MOST_EVENTS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Waivers<'a> {
    tree: Tree<'a>,
    file: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Where to look, to see whether the latest waiver's premises hold.
    subjects: Vec<Subject>,
    /// The hash of each waived event, with the hash of how its subjects must stand.
    events: Vec<(u64, u64)>,
}

#[derive(Hash, Serialize, Deserialize)]
enum Subject {
    Folder(String),
    File(String),
    Question { name: String, question: String },
}

/// How a subject stands.
#[derive(Hash)]
enum Standing {
    Names(Vec<String>),
    Version(Option<Vec<u64>>),
    Answer(String),
}

impl<'a> Waivers<'a> {
    pub fn of(tree: Tree<'a>, session: &str) -> Self {
        Self { tree, file: Index::of(tree.data).waivers(session) }
    }

    /// Whether the component has waived this event, on premises that still hold.
    pub fn cover(&self, event: &Event) -> bool {
        let wanted = match &event.kind {
            EventKind::AfterCall(CallResult { call, .. }) => end_of(call, event),
            EventKind::CallsDone(texts) if texts.is_empty() => batch_of(event),
            _ => return false,
        };
        let holds = || {
            let (_, Stored { subjects, events }) = self.open(false).ok()?;
            let (_, promised) = events.into_iter().find(|(event, _)| *event == wanted)?;
            let now: Option<Vec<_>> = subjects.iter().map(|it| self.standing(it)).collect();
            Some(self.basis(&subjects, &now?) == promised)
        };
        holds().unwrap_or(false)
    }

    /// Takes in the component's decision on `event`.
    pub fn update(&self, event: &Event, waiver: Option<Waiver>) {
        let call = match &event.kind {
            EventKind::BeforeCall(call) => Some(end_of(call, event)),
            EventKind::AfterCall(_) if waiver.is_some() => None,
            EventKind::Stop(_) | EventKind::End if event.agent.is_none() => {
                return drop(fs::remove_file(&self.file));
            }
            _ => return,
        };
        // An earlier waiver for an equal call must not outlast a failure to take it back.
        if self
            .store(call, batch_of(event), waiver)
            .is_err_and(|it| it.kind() != ErrorKind::NotFound)
        {
            let _ = fs::remove_file(&self.file);
        }
    }

    fn store(&self, call: Option<u64>, batch: u64, waiver: Option<Waiver>) -> io::Result<()> {
        let (file, mut stored) = self.open(waiver.is_some())?;
        let count = stored.events.len();
        stored.events.retain(|(event, _)| Some(*event) != call);
        match waiver {
            None if stored.events.len() == count => return Ok(()),
            None => {}
            Some(Waiver { end_of_call, calls_done, premises }) => {
                let (subjects, standings): (Vec<_>, Vec<_>) =
                    premises.into_iter().map(|premise| self.split(premise)).unzip();
                let basis = self.basis(&subjects, &standings);
                stored.subjects = subjects;
                stored.events.retain(|(event, _)| *event != batch);
                let waived = [call.filter(|_| end_of_call), calls_done.then_some(batch)];
                stored.events.splice(..0, waived.into_iter().flatten().map(|it| (it, basis)));
                stored.events.truncate(MOST_EVENTS);
            }
        }
        // The reader ignores what a longer text has left behind.
        write_all_at(&file, &postcard::to_stdvec(&stored).map_err(io::Error::other)?, 0)
    }

    fn open(&self, create: bool) -> io::Result<(File, Stored)> {
        let mut how = private_files();
        let file = how.read(true).write(true).create(create).truncate(false).open(&self.file)?;
        let (mut file, mut bytes) = (lock::acquire(file, PATIENCE)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        Ok((file, postcard::from_bytes(&bytes).unwrap_or_default()))
    }

    fn split(&self, premise: Premise) -> (Subject, Standing) {
        match premise {
            Premise::Folder((path, names)) => (Subject::Folder(path), sorted(names)),
            Premise::File(path) => {
                let version = self.version(&path);
                (Subject::File(path), version)
            }
            Premise::Answer(OtherAnswer { name, question, text }) => {
                (Subject::Question { name, question }, Standing::Answer(text))
            }
        }
    }

    fn standing(&self, subject: &Subject) -> Option<Standing> {
        Some(match subject {
            Subject::Folder(path) => sorted(match fs::read_dir(self.in_state(path)) {
                Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                entries => {
                    let name = |entry: fs::DirEntry| entry.file_name().into_string().ok();
                    entries.ok()?.map(|entry| name(entry.ok()?)).collect::<Option<_>>()?
                }
            }),
            Subject::File(path) => self.version(path),
            Subject::Question { name, question } => {
                Standing::Answer(self.tree.answer(name, question)?.ok()?)
            }
        })
    }

    fn version(&self, path: &str) -> Standing {
        let about = self.in_state(path).symlink_metadata().ok();
        Standing::Version(about.map(|about| version_numbers(&about).collect()))
    }

    fn in_state(&self, path: &str) -> PathBuf {
        self.tree.root.join(roots::STATE).join(path)
    }

    /// A waiver binds only the component that gave it, in the project where it did.
    fn basis(&self, subjects: &[Subject], standings: &[Standing]) -> u64 {
        hash((COMPONENT_SHA256, self.tree.root.as_os_str(), subjects, standings))
    }
}

fn sorted(mut names: Vec<String>) -> Standing {
    names.sort_unstable();
    Standing::Names(names)
}

/// Claude Code gives the end of `cd src` the new folder, so the folder counts only for a call with no id.
fn end_of(Call { id, tool, cwd, action }: &Call, event: &Event) -> u64 {
    hash((&event.agent, id.as_ref().ok_or(cwd), tool, action))
}

fn batch_of(event: &Event) -> u64 {
    hash(&event.agent)
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
