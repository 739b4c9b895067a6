//! A project in memory, and short ways to judge a call in it.

use intent_review_rules::breach::Breach;
use intent_review_rules::rule::Rule;
use intent_review_rules::{
    Action, Call, Casing, Disk, Effects, NoDisk, Passed, Place, PlaceKind, Site, analyse,
};
use intent_review_tree::{CheckedOut, UncommittedFile};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::collections::BTreeSet;

pub const ROOT: &str = "/home/dev/project";

#[derive(Default)]
pub struct MemoryDisk {
    files: Vec<(String, String)>,
    links: Vec<(String, String)>,
    worktree: Option<String>,
    /// The top folder of each working tree, and its branch.
    branches: Vec<(String, String)>,
    uncommitted: Option<Vec<UncommittedFile>>,
    /// The folders in which case is ignored.
    caseless: Vec<String>,
    pub questions: RefCell<Vec<String>>,
}

fn absolute(path: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{ROOT}/{path}") }
}

fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl MemoryDisk {
    pub fn with_files(paths: &[&str]) -> Self {
        paths.iter().fold(Self::default(), |disk, path| disk.file(path, ""))
    }

    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.files.push((absolute(path), text.to_owned()));
        self
    }

    pub fn link(mut self, path: &str, target: &str) -> Self {
        self.links.push((absolute(path), absolute(target)));
        self
    }

    /// Ignores case in this folder and below it.
    pub fn caseless(mut self, folder: &str) -> Self {
        self.caseless.push(folder.to_owned());
        self
    }

    fn casing(&self, path: &str) -> Casing {
        let holds = |folder: &String| Casing::Ignored.within(folder, path).is_some();
        Casing::ignored_if(self.caseless.iter().any(holds))
    }

    fn below<'p>(&self, folder: &str, path: &'p str) -> Option<&'p str> {
        match self.casing(path) {
            Casing::Matters => below(folder, path),
            casing => below(path.get(..folder.len()).filter(|it| casing.same(it, folder))?, path),
        }
    }

    pub fn worktree(self, root: &str) -> Self {
        Self { worktree: Some(absolute(root)), ..self }
    }

    /// Checks out a branch in the working tree whose top folder is `top`. Name an outer tree before one inside it.
    pub fn branch(mut self, top: &str, name: &str) -> Self {
        self.branches.push((absolute(top), name.to_owned()));
        self
    }

    /// Takes lines as `git status --short` prints them, such as `?? .env`, and makes their files.
    pub fn status(mut self, lines: &[&str]) -> Self {
        let files =
            lines.iter().map(|line| line.split_at(3)).map(|(state, path)| UncommittedFile {
                path: path.to_owned(),
                is_staged: !state.starts_with([' ', '?']),
                is_tracked: !state.starts_with('?'),
            });
        self.uncommitted = Some(files.collect());
        lines.iter().fold(self, |disk, line| disk.file(line.split_at(3).1, ""))
    }

    fn real(&self, path: &str) -> String {
        self.questions.borrow_mut().push(path.to_owned());
        let followed = self
            .links
            .iter()
            .find_map(|(link, target)| Some(format!("{target}{}", below(link, path)?)));
        followed.unwrap_or_else(|| path.to_owned())
    }
}

impl Disk for MemoryDisk {
    fn locate(&self, path: &str) -> Option<Place> {
        let real = self.real(path);
        let kind = match self.files.iter().find_map(|(file, _)| self.below(&real, file)) {
            Some("") => PlaceKind::File,
            Some(_) => PlaceKind::Folder,
            None => PlaceKind::Missing,
        };
        let root = self
            .worktree
            .as_deref()
            .into_iter()
            .chain([ROOT])
            .find(|root| below(root, &real).is_some());
        Some(Place { root: root.map(str::to_owned), real, kind })
    }

    fn list(&self, folder: &str, depth: u32) -> Option<Vec<String>> {
        let folder = self.real(folder);
        let inside =
            self.files.iter().filter_map(|(file, _)| self.below(&folder, file)?.strip_prefix('/'));
        let names = inside.flat_map(|file| {
            let ends = file.match_indices('/').map(|(slash, _)| slash + 1).chain([file.len()]);
            ends.take(depth as usize).map(|end| file[..end].to_owned())
        });
        Some(names.collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn read(&self, path: &str) -> Option<String> {
        let path = self.real(path);
        self.files
            .iter()
            .find(|(file, _)| self.below(&path, file) == Some(""))
            .map(|(_, text)| text.clone())
    }

    fn ignores_case(&self, folder: &str) -> Option<bool> {
        self.questions.borrow_mut().push(folder.to_owned());
        Some(self.casing(folder) == Casing::Ignored)
    }

    fn checkout(&self, folder: &str) -> Option<CheckedOut> {
        self.locate(folder).filter(|place| place.kind == PlaceKind::Folder)?;
        let (top, branch) = self.branches.iter().rfind(|(top, _)| below(top, folder).is_some())?;
        Some(CheckedOut { top: top.clone(), branch: Some(branch.clone()) })
    }

    fn uncommitted(&self, root: &str, _: &[String]) -> Option<Vec<UncommittedFile>> {
        self.questions.borrow_mut().push(root.to_owned());
        self.uncommitted.clone()
    }
}

pub fn site(disk: &dyn Disk) -> Site<'_> {
    Site { root: ROOT, home: Some("/home/dev"), scratch: &[], disk }
}

pub fn call(action: Action) -> Call {
    Call { tool: "Tool", cwd: ROOT, action }
}

#[allow(clippy::unwrap_used)]
pub fn rule(json: Value) -> Rule {
    Rule::parse(&json).unwrap()
}

pub fn paths(kind: &str, paths: &[&str]) -> Rule {
    rule(json!({"kind": kind, "paths": paths}))
}

#[allow(clippy::unwrap_used)]
pub fn effects(script: &str) -> Effects {
    analyse(&call(Action::Shell(script)), &site(&NoDisk)).unwrap()
}

#[allow(clippy::unwrap_used)]
pub fn verdict(rule: &Rule, site: &Site, call: &Call) -> Option<Breach> {
    rule.judge(call, &analyse(call, site).unwrap(), site, Passed::default())
}

/// What a script does to break a rule.
pub fn breach(rule: &Rule, disk: &dyn Disk, script: &str) -> Option<String> {
    verdict(rule, &site(disk), &call(Action::Shell(script))).map(|breach| breach.what.to_string())
}

/// Asserts that the rule stops each script of `stops`, and none of `passes`.
#[track_caller]
pub fn assert_verdicts(rule: &Rule, disk: &dyn Disk, stops: &[&str], passes: &[&str]) {
    let missed: Vec<_> =
        stops.iter().filter(|script| breach(rule, disk, script).is_none()).collect();
    let stopped: Vec<_> =
        passes.iter().filter_map(|script| Some((script, breach(rule, disk, script)?))).collect();
    assert!(
        missed.is_empty() && stopped.is_empty(),
        "missed {missed:#?}, and stopped {stopped:#?}"
    );
}
