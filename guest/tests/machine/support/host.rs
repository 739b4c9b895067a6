//! A host whose project, processes and clock are plain values.

use super::memory::Memory;
use super::outside::Outside;
use intent_review_guest::Folder;
use intent_review_guest::wit::commands::{self, Command, Problem, ProjectStatus, Report};
use intent_review_guest::wit::constraints;
use intent_review_guest::wit::hooks::{self, Event, Verdict};
use intent_review_guest::wit::ledger;
use intent_review_guest::wit::types::{Answer, Fact, Need, Place, PlaceKind, Question, Situation};
use intent_review_guest::wit::waivers::Waiver;
use intent_review_tree::MainCheckout;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub const ROOT: &str = "/project";
pub const HOUR: u64 = 3_600_000;
pub const DAY: u64 = 24 * HOUR;

pub struct Host {
    pub folder: Memory,
    pub now: Cell<u64>,
    pub user_key: RefCell<String>,
    /// The project's files, by relative path.
    pub files: RefCell<BTreeMap<String, String>>,
    /// Answers for needs, by the start of their debug form. The latest that fits counts.
    pub facts: RefCell<Vec<(String, Fact)>>,
    pub outside: Rc<Outside>,
    /// The main worktree, if this is a linked one.
    main: Option<Rc<Self>>,
}

impl Host {
    pub fn new() -> Self {
        let (files, facts, outside, main) = Default::default();
        Self {
            folder: Memory::default(),
            now: Cell::new(1_800_000_000_000),
            user_key: RefCell::new("key".into()),
            files,
            facts,
            outside,
            main,
        }
    }

    /// The main worktree of a git repository, on a host that has shelves.
    pub fn in_repository() -> Rc<Self> {
        Rc::new(Self { outside: Rc::new(Outside::with_shelves()), ..Self::new() })
    }

    pub fn worktree(self: &Rc<Self>) -> Self {
        let (outside, now) = (self.outside.clone(), self.now.clone());
        Self { outside, now, main: Some(self.clone()), ..Self::new() }
    }

    fn as_main(&self) -> MainCheckout {
        let records = self.folder.list("trust").unwrap_or_default();
        let latest = |record: &String| {
            let names = self.folder.list(&format!("trust/{record}")).ok()?;
            let number: u32 =
                names.iter().filter_map(|it| it.strip_suffix(".json")?.parse().ok()).max()?;
            String::from_utf8(self.folder.read(&format!("trust/{record}/{number}.json")).ok()?).ok()
        };
        MainCheckout { root: "/main".into(), trust: records.iter().filter_map(latest).collect() }
    }

    pub fn pass(&self, ms: u64) {
        self.now.set(self.now.get() + ms);
    }

    pub fn answer(&self, need: &str, fact: Fact) {
        self.facts.borrow_mut().push((format!("Need::{need}"), fact));
    }

    pub fn write(&self, path: &str, text: &str) {
        self.files.borrow_mut().insert(path.into(), text.into());
    }

    pub fn file(&self, path: &str) -> Option<String> {
        self.files.borrow().get(path).cloned()
    }

    pub fn decide(&self, folder: &dyn Folder, event: &Event, on_wait: &dyn Fn()) -> Verdict {
        self.converse(on_wait, |situation| {
            match intent_review_guest::decide(folder, situation, event) {
                hooks::Progress::Questions(questions) => Err(questions),
                hooks::Progress::Decided(verdict) => Ok(verdict),
            }
        })
    }

    pub fn decide_and_waive(&self, event: &Event) -> (Verdict, Option<Waiver>) {
        self.converse(&|| (), |situation| {
            match intent_review_guest::decide_and_waive(&self.folder, situation, event) {
                (hooks::Progress::Questions(questions), _) => Err(questions),
                (hooks::Progress::Decided(verdict), waiver) => Ok((verdict, waiver)),
            }
        })
    }

    pub fn run_on(
        &self,
        folder: &dyn Folder,
        session: Option<&str>,
        command: &Command,
    ) -> Result<Report, Problem> {
        self.converse(&|| (), |situation| {
            match intent_review_guest::run(folder, situation, session, command) {
                commands::Progress::Questions(questions) => Err(questions),
                commands::Progress::Reported(report) => Ok(Ok(report)),
                commands::Progress::Refused(problem) => Ok(Err(problem)),
            }
        })
    }

    /// The text of the report, or of the refusal.
    pub fn run(&self, command: Command) -> Result<String, String> {
        match self.run_on(&self.folder, None, &command) {
            Ok(Report::Text(text)) => Ok(text),
            Ok(other) => Ok(format!("{other:?}")),
            Err(problem) => Err(format!("{}; {}", problem.cause, problem.hint)),
        }
    }

    /// The text of what `constraint edit` has done, or of its refusal.
    pub fn edit(
        &self,
        id: &str,
        text: Option<&str>,
        rules: Option<&[Value]>,
    ) -> Result<String, String> {
        use constraints::{ConstraintEdit, Request};
        let rules = rules.map(|rules| rules.iter().map(Value::to_string).collect());
        self.amend(&Request::Edit(ConstraintEdit {
            id: id.into(),
            text: text.map(Into::into),
            rules,
        }))
    }

    /// The text of what a request has done, or of its refusal.
    pub fn amend(&self, request: &constraints::Request) -> Result<String, String> {
        match self.ask(request) {
            constraints::Progress::Done(text) => Ok(text),
            constraints::Progress::Refused(it) => Err(format!("{}; {}", it.cause, it.hint)),
            other => panic!("a report where none was wanted: {other:?}"),
        }
    }

    pub fn ask(&self, request: &constraints::Request) -> constraints::Progress {
        self.converse(&|| (), |situation| {
            match intent_review_guest::run_on_constraints(&self.folder, situation, None, request) {
                constraints::Progress::Questions(questions) => Err(questions),
                outcome => Ok(outcome),
            }
        })
    }

    pub fn ledger(&self, request: &ledger::Request) -> ledger::Progress {
        self.converse(&|| (), |situation| {
            match intent_review_guest::run_on_ledger(&self.folder, situation, None, request) {
                ledger::Progress::Questions(questions) => Err(questions),
                outcome => Ok(outcome),
            }
        })
    }

    pub fn status(&self, session: Option<&str>) -> ProjectStatus {
        match self.run_on(&self.folder, session, &Command::Status) {
            Ok(Report::Status(status)) => status,
            other => panic!("no status: {other:?}"),
        }
    }

    pub fn converse<T>(
        &self,
        on_wait: &dyn Fn(),
        call: impl Fn(&Situation) -> Result<T, Vec<Question>>,
    ) -> T {
        self.pass(1000);
        let (now, user_key) = (self.now.get(), self.user_key.borrow().clone());
        let mut situation = Situation {
            now,
            project_root: ROOT.into(),
            user_key,
            answers: Vec::new(),
            last_round: false,
        };
        for _ in 0..64 {
            let before = self.folder.contents();
            let questions = match call(&situation) {
                Ok(done) => return done,
                Err(questions) => questions,
            };
            assert!(
                before == self.folder.contents() || self.now.get() != now,
                "it saved while it had questions"
            );
            for Question { key, need } in questions {
                if matches!(need, Need::Wait(_)) {
                    on_wait();
                }
                situation.answers.push(Answer { key, fact: self.fact(&need) });
            }
        }
        panic!("64 rounds were not enough");
    }

    pub fn fact(&self, need: &Need) -> Fact {
        let spelled = format!("{need:?}");
        if let Some((_, fact)) =
            self.facts.borrow().iter().rev().find(|(start, _)| spelled.starts_with(start))
        {
            return fact.clone();
        }
        match need {
            Need::Wait(_) => Fact::Flag(true),
            Need::Locate(path) => {
                let kind = match (self.file(relative(path)), self.below(path).is_empty()) {
                    (Some(_), _) => PlaceKind::File,
                    (None, false) => PlaceKind::Folder,
                    (None, true) => PlaceKind::Missing,
                };
                Fact::Place(Place {
                    real: path.clone(),
                    kind,
                    root: path.starts_with(ROOT).then(|| ROOT.into()),
                })
            }
            Need::ListFolder(listing) => {
                let files = self.below(&listing.folder);
                let folders = files
                    .iter()
                    .flat_map(|file| file.match_indices('/').map(|(at, _)| file[..=at].to_owned()));
                let entries: BTreeSet<String> = folders.chain(files.clone()).collect();
                let is_near = |entry: &String| {
                    entry.trim_end_matches('/').split('/').count() <= listing.depth as usize
                };
                Fact::Entries(
                    entries.into_iter().filter(is_near).take(listing.limit as usize).collect(),
                )
            }
            Need::Fingerprints(paths) => {
                Fact::Fingerprints(paths.iter().map(|path| self.fingerprint(path)).collect())
            }
            // A copy is named by its contents, so the name is all that needs keeping.
            Need::KeepCopy(path) | Need::ReadText(path) => {
                self.file(relative(path)).map_or(Fact::Unavailable, Fact::Text)
            }
            Need::PutBack(copy) => {
                let (path, aside) =
                    (relative(&copy.path), format!("{}.changed", relative(&copy.path)));
                let changed = self.file(path).inspect(|changed| self.write(&aside, changed));
                self.write(path, &copy.digest);
                Fact::Text(changed.map_or(String::new(), |_| aside))
            }
            Need::Other((name, json)) => {
                let main = self.main.as_ref().map(|main| main.as_main());
                self.outside.answer(name, json, main).unwrap_or(Fact::Unavailable)
            }
            _ => Fact::Unavailable,
        }
    }

    fn below(&self, folder: &str) -> Vec<String> {
        let files = self.files.borrow();
        files
            .keys()
            .filter_map(|path| {
                Some(format!("{ROOT}/{path}").strip_prefix(&format!("{folder}/"))?.to_owned())
            })
            .collect()
    }

    fn fingerprint(&self, path: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        match (self.file(relative(path)), self.below(path)) {
            (None, names) if names.is_empty() => return 0,
            state => state.hash(&mut hasher),
        }
        hasher.finish()
    }
}

fn relative(path: &str) -> &str {
    path.strip_prefix("/project/").unwrap_or(path)
}
