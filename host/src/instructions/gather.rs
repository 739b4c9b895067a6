//! Reads the files that the harnesses look for, and those that they import.

use super::markdown::Document;
use super::places::{Places, tidied};
use super::scope::Scope;
use super::search::Search;
use super::{Worktree, file};
use crate::exact_path::to_text;
use crate::harness::reading::{Imports, Origin, Shape, Source};
use crate::path::RealPath;
use crate::sys::fs::Stat;
use intent_review_rules::{PathSet, composed};
use intent_review_tree::{
    FileKind, LeftOut, MAX_INSTRUCTION_BYTES, MAX_INSTRUCTION_BYTES_IN_ALL, MAX_INSTRUCTION_FILES,
    Unread,
};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::ptr::fn_addr_eq;

/// Files that all import each other can be reached in very many ways.
const MOST_VISITS: usize = 20_000;

/// One file, however many names it has.
pub(super) struct Gathered {
    pub real: RealPath,
    pub stat: Stat,
    pub document: Document,
    /// The ways in which it was reached. There is at least one.
    pub visits: Vec<Visit>,
}

#[derive(Clone)]
pub(super) struct Visit {
    /// The path before its symlinks are followed.
    pub path: PathBuf,
    pub kind: FileKind,
    pub scope: Scope,
    /// The harness is sure to load the file by this way.
    pub is_loaded: bool,
    leave: Leave,
    /// Its `hops` are those that are left.
    imports: Option<Imports>,
}

/// How far a path may lead.
#[derive(Clone, Copy, PartialEq)]
enum Leave {
    Project,
    /// It comes from a file of the repository's that lies above the project.
    Worktree,
    /// It is the user's own file, unless git tracks it.
    IfUntracked,
    Anywhere,
}

impl Leave {
    fn of_repository(file: &Path, places: &Places) -> Self {
        if file.starts_with(&places.root) { Self::Project } else { Self::Worktree }
    }
}

pub(super) struct Gathering<'a, T> {
    tree: T,
    places: &'a Places,
    /// The absolute paths that the harness does not load.
    excluded: PathSet,
    pub files: Vec<Gathered>,
    pub left_out: Vec<LeftOut>,
    bytes: u64,
    visits: usize,
}

impl<'a, T: Worktree> Gathering<'a, T> {
    pub fn new(tree: T, places: &'a Places, excluded: &[String]) -> Self {
        let excluded = PathSet::new(excluded);
        Self {
            tree,
            places,
            excluded,
            files: Vec::new(),
            left_out: Vec::new(),
            bytes: 0,
            visits: 0,
        }
    }

    /// Reads the sources, and then what they import.
    pub fn add(&mut self, sources: impl IntoIterator<Item = Source>, search: &mut Search) {
        let mut imports = VecDeque::new();
        for source in sources {
            let Some(first) = self.first_visit(&source) else { continue };
            let bound = self.bound(first.leave);
            let paths = match source.shape {
                Shape::File => vec![first.path.clone()],
                Shape::Rules => search.matching(&first.path, "**/*.md", bound),
                Shape::Glob => search.matching(&source.folder, &source.name, bound),
            };
            for path in paths {
                let visit = Visit { path, ..first.clone() };
                imports.extend(self.visit(visit, Some(&source)).unwrap_or_default());
            }
        }
        while let Some(visit) = imports.pop_front() {
            imports.extend(self.visit(visit, None).unwrap_or_default());
        }
    }

    fn first_visit(&self, source: &Source) -> Option<Visit> {
        let Places { root, main_top, .. } = self.places;
        let is_in_worktree = source.folder.starts_with(self.places.top());
        let (kind, leave) = match source.origin {
            Origin::UserWide => (FileKind::UserWide, Leave::Anywhere),
            Origin::Memory => (FileKind::Memory, Leave::Anywhere),
            Origin::Project => (FileKind::Project, Leave::Project),
            Origin::Personal if is_in_worktree => (FileKind::Project, Leave::IfUntracked),
            Origin::Above if is_in_worktree => (FileKind::Project, Leave::Worktree),
            // A worktree that lies inside the main one has its own copies of those files.
            _ if main_top.as_ref().is_some_and(|top| source.folder.starts_with(top)) => {
                return None;
            }
            Origin::Above | Origin::Personal => (FileKind::Project, Leave::Anywhere),
        };
        let inside = source.folder.strip_prefix(root).ok().filter(|_| kind == FileKind::Project);
        let folder = composed(&inside.map(to_text).unwrap_or_default()).into_owned();
        let scope = Scope { folder, paths: Vec::new() };
        let (is_loaded, imports) = (source.is_loaded, source.imports.clone());
        Some(Visit { path: source.path(), kind, scope, is_loaded, leave, imports })
    }

    fn bound(&self, leave: Leave) -> &'a Path {
        match leave {
            Leave::Project | Leave::IfUntracked => &self.places.root,
            Leave::Worktree => self.places.top(),
            Leave::Anywhere => Path::new("/"),
        }
    }

    /// Notes one way to a file, and returns its imports. Only an import has no `source`.
    fn visit(&mut self, mut visit: Visit, source: Option<&Source>) -> Option<Vec<Visit>> {
        let is_listed = source.is_some_and(|source| source.shape != Shape::File);
        // A word after `@` that names no file is no import.
        if self.visits >= MOST_VISITS || !(visit.path.is_file() || is_listed && visit.path.is_dir())
        {
            let is_odd = source.is_some()
                && visit.path.metadata().is_ok_and(|it| !it.is_dir() && !it.is_file());
            return is_odd.then(|| self.leave_out(&visit, file::not_regular())).flatten();
        }
        self.visits += 1;
        let real = self.places.root.resolve(&visit.path);
        visit.path = Some(tidied(&visit.path))
            .filter(|tidy| self.places.root.resolve(tidy) == real)
            .unwrap_or_else(|| real.to_path_buf());
        let Some(leave) = self.leave_from(&visit, &real) else {
            return self.leave_out(&visit, Unread::LeavesProject);
        };
        let at = match self.load(&real) {
            Ok(at) => at,
            Err(cause) => return self.leave_out(&visit, cause),
        };

        let paths = &self.files[at].document.paths;
        if let Some(rules) = source.filter(|it| it.shape == Shape::Rules && !paths.is_empty()) {
            visit.scope = match self.places.root.strip_prefix(&rules.folder) {
                Ok(down) if rules.origin == Origin::Above => Scope::from_above(down, paths)?,
                _ => Scope { paths: paths.clone(), ..visit.scope },
            };
        }
        let is_excluded =
            |path: &Path| self.excluded.matches(to_text(path).trim_start_matches('/'));
        let is_near =
            visit.imports.as_ref().is_none_or(|imports| real.starts_with(&imports.within));
        visit.is_loaded &= paths.is_empty()
            && (is_near || source.is_some() && visit.path == *real)
            && !is_excluded(&visit.path)
            && !is_excluded(&real);
        let file = &mut self.files[at];
        visit.leave = match leave {
            // Reading git's index can be slow, so it is done only for a file that imports something.
            Leave::IfUntracked if file.document.imports.is_empty() => Leave::Project,
            Leave::IfUntracked if self.tree.may_be_tracked(&real) => {
                Leave::of_repository(&real, self.places)
            }
            Leave::IfUntracked => Leave::Anywhere,
            leave => leave,
        };
        if file.visits.iter().any(|earlier| earlier.covers(&visit)) {
            return None;
        }
        let imports = visit.imported(file, self.places);
        file.visits.push(visit);
        Some(imports)
    }

    /// How far the imports of the file at `real` may lead, or `None` if the visit may not get there.
    fn leave_from(&self, visit: &Visit, real: &Path) -> Option<Leave> {
        let top = self.places.top();
        if self.places.is_private(real) {
            return None;
        }
        let is_outside = !real.starts_with(top);
        let leave = match visit.leave {
            Leave::Anywhere if visit.kind != FileKind::Project => return Some(Leave::Anywhere),
            Leave::IfUntracked if visit.path == real => return Some(Leave::IfUntracked),
            Leave::IfUntracked if !self.tree.may_be_tracked(&visit.path) => Leave::Anywhere,
            Leave::IfUntracked => Leave::of_repository(&visit.path, self.places),
            // The user's own file cannot vouch for a symlink of the project's.
            Leave::Anywhere if visit.path.starts_with(top) => Leave::Worktree,
            leave => leave,
        };
        real.starts_with(self.bound(leave)).then(|| match leave {
            Leave::Anywhere if is_outside => Leave::Anywhere,
            _ => Leave::of_repository(real, self.places),
        })
    }

    /// The file's place in `files`. It is read only once.
    fn load(&mut self, real: &RealPath) -> Result<usize, Unread> {
        let stat = Stat::of(real).map_err(|error| Unread::Failed(error.to_string()))?;
        // On a Mac, names that differ in case or in how Hangul is composed lead to one file.
        if let Some(at) = self.files.iter().position(|file| file.stat == stat) {
            return Ok(at);
        }
        let is_full = self.files.len() >= MAX_INSTRUCTION_FILES
            || self.bytes + stat.size > MAX_INSTRUCTION_BYTES_IN_ALL;
        if is_full && (1..=MAX_INSTRUCTION_BYTES).contains(&stat.size) {
            return Err(Unread::TooMany);
        }
        let document = file::read(real)?;
        self.bytes += stat.size;
        self.files.push(Gathered { real: real.clone(), stat, document, visits: Vec::new() });
        Ok(self.files.len() - 1)
    }

    fn leave_out(&mut self, visit: &Visit, cause: Unread) -> Option<Vec<Visit>> {
        let name = self.places.name(&visit.path);
        if self.left_out.len() < MAX_INSTRUCTION_FILES
            && self.left_out.iter().all(|it| it.name != name)
        {
            self.left_out.push(LeftOut { name, cause });
        }
        None
    }
}

impl Visit {
    /// Whether `later` can add nothing to what this visit has found.
    fn covers(&self, later: &Self) -> bool {
        let reaches_as_far = later.imports.as_ref().is_none_or(|later| {
            let own = self.imports.as_ref();
            own.is_some_and(|own| own.hops >= later.hops && fn_addr_eq(own.is_path, later.is_path))
        });
        (&self.path, self.kind, &self.scope, self.leave)
            == (&later.path, later.kind, &later.scope, later.leave)
            && self.is_loaded >= later.is_loaded
            && reaches_as_far
    }

    fn imported(&self, file: &Gathered, places: &Places) -> Vec<Self> {
        let Some(rules) = self.imports.as_ref().filter(|imports| imports.hops > 0) else {
            return Vec::new();
        };
        // The harnesses differ on whether a symlink's imports count from its folder or its target's.
        let folders = [file.real.parent(), self.path.parent()];
        let imports = file.document.imports.iter().filter(|import| (rules.is_path)(&import.word));
        let visits = imports.filter_map(|import| {
            let [path, other] = folders.map(|folder| places.expand(folder?, &import.word));
            // Claude Code passes over a file unless it knows the ending as that of text.
            let is_sure = import.is_plain && path == other && import.word.ends_with(".md");
            Some(Self {
                path: path.into_iter().chain(other).find(|path| path.is_file())?,
                is_loaded: self.is_loaded && is_sure,
                imports: Some(Imports { hops: rules.hops - 1, ..rules.clone() }),
                ..self.clone()
            })
        });
        visits.collect()
    }
}
