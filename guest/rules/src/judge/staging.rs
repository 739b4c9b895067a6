//! Follows git's index through a call, to find out whether it stages or commits certain files.

use super::ignores::{EXCLUDE, Ignores};
use crate::analyse::programs::git::{Pathspec, Subcommand};
use crate::breach::{Breach, Deed};
use crate::effects::{Access, Run, Touch, Word};
use crate::path::{self, Glob, PathSet, Paths, RelPath};
use crate::text::UNKNOWN;
use crate::{Effects, Site};
use intent_review_tree::UncommittedFile;
use std::collections::BTreeMap;

/// The files of a rule that are in the index. Each has the position of the run that put it there, if that is part of
/// this call.
type Index = BTreeMap<String, Option<usize>>;

/// How the call commits one of `paths`, or leaves one staged. It asks the disk only if the call adds or commits.
pub fn committing(paths: &Paths, effects: &Effects, site: &Site) -> Option<Breach> {
    takings(paths, effects, site).into_iter().find_map(|(at, deed)| {
        Some(Breach::new(&effects.runs.get(at).filter(|run| !run.allowed)?.origin, deed))
    })
}

/// The position of each run that commits one of `paths`, and then of each that leaves one staged.
pub fn takings(paths: &Paths, effects: &Effects, site: &Site) -> Vec<(usize, Deed)> {
    let runs = effects.runs.iter().enumerate();
    let runs: Vec<(usize, &Run, Subcommand)> =
        runs.filter_map(|(at, run)| Some((at, run, Subcommand::of(run)?))).collect();
    let is_ours = |git: &Subcommand| {
        let root = site.disk.locate(&git.folder).and_then(|place| place.root);
        root.or_else(|| site.relative(&git.folder).map(|_| site.root.to_owned()))
    };
    let adding = runs.iter().filter(|(.., git)| {
        matches!(git.name, "add" | "stage" | "commit") && !git.folder.contains(UNKNOWN)
    });
    let Some(root) = adding.into_iter().find_map(|(.., git)| is_ours(git)) else {
        return Vec::new();
    };
    let patterns: Vec<String> =
        paths.written().iter().map(|one| path::project_relative(one, site)).collect();
    let allowed =
        effects.committable.iter().flat_map(Paths::written).filter(|one| !one.starts_with('!'));
    let set = Paths::from(
        patterns.iter().cloned().chain(allowed.map(|one| format!("!{one}"))).collect::<Vec<_>>(),
    )
    .at(site)
    .confined(effects.only.as_deref().cloned());
    let answer = site.disk.uncommitted(&root, &patterns);
    let mut changes = effects.changes().filter(|_| answer.is_some()).peekable();
    let mut waiting = answer.clone().unwrap_or_default();
    let mut ignores = Ignores::new(&root, site);
    waiting.retain(|file| set.matches(&file.path));
    let mut index: Index = waiting
        .iter()
        .filter(|file| file.is_staged)
        .map(|file| (file.path.clone(), None))
        .collect();

    let mut takings = Vec::new();
    for (at, run, git) in &runs {
        let folder = site.respelled(git.folder.clone());
        if path::within(&root, &folder).is_none() {
            continue;
        }
        while let Some(touch) = changes.next_if(|touch| touch.origin.step < run.origin.step) {
            follow(touch, &set, &mut waiting, &mut ignores);
        }
        let args = &git.args;
        let specs = Specs::new(&args.operands, &folder, &root, site);
        match git.name {
            "add" | "stage" if !args.has(&["-N", "--intent-to-add"]) => {
                let only_tracked = args.has(&["-u", "--update"]);
                if !args.operands.is_empty() || only_tracked || args.has(&["-A", "--all"]) {
                    index.extend(
                        specs.taken(&set, &waiting, only_tracked).map(|file| (file, Some(*at))),
                    );
                }
            }
            "commit" => {
                let takes_more = args.has(&["-a", "--all"]) || !args.operands.is_empty();
                let takes_index = args.operands.is_empty() || args.has(&["-i", "--include"]);
                let staged = if takes_index { std::mem::take(&mut index) } else { Index::new() };
                let more = specs.taken(&set, &waiting, true).filter(|_| takes_more);
                let first = staged.into_keys().chain(more).next();
                takings.extend(first.map(|file| (*at, Deed::Commits { file })));
            }
            "reset" if !args.has(&["--soft"]) => {
                let is_commit = |word: &&Word| word.text.starts_with("HEAD");
                let files: Vec<Word> =
                    args.operands.iter().filter(|word| !is_commit(word)).cloned().collect();
                let specs = Specs::new(&files, &folder, &root, site);
                index.retain(|file, _| !specs.take_in(file));
            }
            "restore" if args.has(&["-S", "--staged"]) => {
                index.retain(|file, _| !specs.take_in(file))
            }
            "rm" => {
                index.retain(|file, _| !specs.take_in(file));
                for file in waiting.iter_mut().filter(|file| specs.take_in(&file.path)) {
                    file.is_tracked = false;
                }
                waiting.retain(|file| {
                    file.is_tracked || !specs.take_in(&file.path) || !ignores.cover(&file.path)
                });
            }
            _ => {}
        }
    }
    takings.extend(index.into_iter().filter_map(|(file, at)| Some((at?, Deed::Stages { file }))));
    takings
}

/// Brings the files that git would take up to date with a change that the call makes first.
fn follow(touch: &Touch, set: &PathSet, waiting: &mut Vec<UncommittedFile>, ignores: &mut Ignores) {
    let absolute = touch.files.path();
    let Some(own) = path::within(ignores.root, absolute.as_str()) else { return };
    match touch.access {
        Access::Remove => {
            let (gone, is_wild) = (Glob::new(own), touch.files.is_wild());
            waiting.retain(|file| {
                let is_matched = is_wild && gone.fit(&RelPath::new(&file.path)).itself;
                !is_matched
                    && path::within(absolute.as_str(), &path::join(ignores.root, &file.path))
                        .is_none()
            });
        }
        Access::Write if path::name(own) == ".gitignore" || own == EXCLUDE => {
            // Text that the call does not show may ignore anything.
            let text = touch.change.as_ref().map(|change| change.added());
            let text =
                text.filter(|text| !text.contains(UNKNOWN)).unwrap_or_else(|| "*".to_owned());
            ignores.written.push((own.to_owned(), text));
            waiting.retain(|file| file.is_tracked || !ignores.cover(&file.path));
        }
        Access::Write if touch.is_exact() && set.matches(own) && !ignores.cover(own) => {
            let is_new = waiting.iter().all(|file| file.path != own);
            let new = UncommittedFile { path: own.to_owned(), is_staged: false, is_tracked: false };
            waiting.extend(is_new.then_some(new));
        }
        _ => {}
    }
}

/// The paths that were given to git, from the project's root. With none, git takes the whole tree.
struct Specs {
    included: Vec<RelPath>,
    excluded: Vec<RelPath>,
    is_whole_tree: bool,
}

impl Specs {
    fn new(operands: &[Word], folder: &str, root: &str, site: &Site) -> Self {
        let from_root = |spec: &Pathspec| {
            let absolute =
                site.respelled(path::resolve(if spec.from_top { root } else { folder }, spec.path));
            let is_above = path::within(&absolute, root).is_some();
            path::within(root, &absolute).or(is_above.then_some("")).map(RelPath::new)
        };
        let (excluded, included): (Vec<_>, Vec<_>) =
            operands.iter().map(Pathspec::new).partition(|spec| spec.excludes);
        Self {
            is_whole_tree: included.is_empty(),
            included: included.iter().filter_map(from_root).collect(),
            excluded: excluded.iter().filter_map(from_root).collect(),
        }
    }

    fn take_in(&self, file: &str) -> bool {
        let file = RelPath::new(file);
        let reaches = |spec: &RelPath| {
            // To git, a `*` also matches slashes.
            let at_any_depth =
                || Glob::new(&format!("{}/**/{}", spec.parent().as_str(), spec.name())).fit(&file);
            let fit = if spec.name().contains('*') {
                at_any_depth()
            } else {
                Glob::new(spec.as_str()).fit(&file)
            };
            fit.itself || fit.parent
        };
        (self.is_whole_tree || self.included.iter().any(reaches))
            && !self.excluded.iter().any(reaches)
    }

    /// The files of `set` that are named outright, and those of `waiting` that are taken in.
    fn taken(
        &self,
        set: &PathSet,
        waiting: &[UncommittedFile],
        only_tracked: bool,
    ) -> impl Iterator<Item = String> {
        let named = self
            .included
            .iter()
            .filter(|spec| set.holds(spec, false))
            .map(|spec| spec.as_str().to_owned());
        let swept = waiting.iter().filter(move |file| file.is_tracked || !only_tracked);
        named.chain(swept.filter(|file| self.take_in(&file.path)).map(|file| file.path.clone()))
    }
}
