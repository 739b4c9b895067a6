//! Follows which branch a call is on, and what it does to branches.

use crate::analyse::programs::Args;
use crate::analyse::programs::git::{CURRENT_BRANCH, NEW_BRANCH, Subcommand, looks_like_a_path};
use crate::effects::{Run, Word};
use crate::text::UNKNOWN;
use crate::{Effects, PlaceKind, Site, path};
use std::collections::BTreeMap;

/// Something that a call does with a branch whose name is known.
pub enum Step {
    Commit(String),
    Push(String),
    PushAll,
    /// It leaves the branch that it was on.
    Leave,
    Name(String),
}

/// The branch of each of the project's working trees, by its top folder. `None` is a branch that is not known.
struct Heads<'s> {
    site: &'s Site<'s>,
    moved: BTreeMap<String, Option<String>>,
    /// The branch to which `git checkout -` goes back.
    previous: BTreeMap<String, Option<String>>,
    /// The top folders of the worktrees that the call adds. The disk does not know them yet.
    added: Vec<String>,
}

impl Heads<'_> {
    /// The working tree that holds a folder and its branch, or `None` if it is not the project's.
    fn at(&self, folder: &str) -> Option<(String, Option<String>)> {
        let (site, folder) = (self.site, Some(folder).filter(|folder| !folder.contains(UNKNOWN))?);
        if let Some(top) = self.added.iter().rfind(|top| path::within(top, folder).is_some()) {
            return Some((top.clone(), self.moved.get(top).cloned().flatten()));
        }
        let (place, checkout) = (site.disk.locate(folder), site.disk.checkout(folder));
        let is_ours =
            site.relative(folder).is_some() || place.is_some_and(|place| place.root.is_some());
        let (top, branch) = checkout.map_or((site.root.to_owned(), None), |it| (it.top, it.branch));
        is_ours.then(|| {
            let branch = self.moved.get(&top).cloned().unwrap_or(branch);
            (top, branch)
        })
    }
}

/// The call's steps in their order, each with the position of its run. It asks the disk only if the call commits, pushes or changes its branch.
pub fn steps(effects: &Effects, site: &Site) -> Vec<(usize, Step)> {
    let mut heads =
        Heads { site, moved: BTreeMap::new(), previous: BTreeMap::new(), added: Vec::new() };
    let mut all = Vec::new();
    for (at, run) in effects.runs.iter().enumerate() {
        let steps = match Subcommand::of(run) {
            Some(git) => of_git(&git, &mut heads),
            None if checks_out_a_request(run) => {
                go(&run.cwd, None, &mut heads).into_iter().collect()
            }
            None => Vec::new(),
        };
        all.extend(steps.into_iter().map(|step| (at, step)));
    }
    all
}

fn checks_out_a_request(run: &Run) -> bool {
    matches!(run.program.as_str(), "gh" | "glab")
        && matches!(run.words.get(1..3), Some([request, verb]) if matches!(&*request.text, "pr" | "mr") && verb.text == "checkout")
}

fn of_git(git: &Subcommand, heads: &mut Heads) -> Vec<Step> {
    let Subcommand { name, args, folder } = git;
    let known = |word: &Word| word.is_known().then(|| word.text.clone());
    let current = |heads: &Heads| heads.at(folder)?.1;
    let named = |heads: &Heads, word: Option<&Word>| {
        heads.at(folder).and(word.and_then(known)).map(Step::Name)
    };
    match *name {
        _ if args.has(&["--abort", "--quit", "--no-commit"]) => Vec::new(),
        "revert" | "cherry-pick" if args.has(&["-n"]) => Vec::new(),
        "commit" | "revert" | "cherry-pick" | "am" => {
            current(heads).map(Step::Commit).into_iter().collect()
        }
        "merge" if args.has(&["--squash"]) => Vec::new(),
        "merge" => {
            let adds_work = |branch: &String| {
                args.operands
                    .iter()
                    .any(|other| other.is_known() && !is_upstream(&other.text, branch))
            };
            current(heads).filter(adds_work).map(Step::Commit).into_iter().collect()
        }
        "push" => pushes(args, &|| current(heads)),
        "checkout" | "switch" => {
            let created = args.value(NEW_BRANCH);
            let target = match created {
                Some(created) => known(created),
                None if *name == "checkout" && restores_files(args, folder, heads.site) => {
                    return Vec::new();
                }
                None if args.has(&["--detach", "-d"]) => None,
                None => match args.operands.first().and_then(known) {
                    Some(back) if matches!(&*back, "-" | "@{-1}") => {
                        heads.at(folder).and_then(|(top, _)| heads.previous.get(&top)?.clone())
                    }
                    Some(remote) if args.has(&["-t", "--track"]) => {
                        remote.split_once('/').map(|(_, own)| own.to_owned())
                    }
                    own => own,
                },
            };
            named(heads, created).into_iter().chain(go(folder, target, heads)).collect()
        }
        "branch" if args.has(&["-m", "-M", "--move"]) && args.operands.len() == 1 => {
            let new = args.operands.first();
            let step = named(heads, new);
            go(folder, new.and_then(known), heads);
            step.into_iter().collect()
        }
        "branch" if args.has(&["-m", "-M", "--move", "-c", "-C", "--copy"]) => {
            named(heads, args.operands.last()).into_iter().collect()
        }
        "branch"
            if args
                .options
                .iter()
                .all(|(option, _)| matches!(&**option, "-t" | "--track" | "--no-track" | "-q")) =>
        {
            named(heads, args.operands.first()).into_iter().collect()
        }
        // Git checks out the second operand before it rebases.
        "rebase"
            if args.operands.len() == 2 && !matches!(args.operand(1), "HEAD" | CURRENT_BRANCH) =>
        {
            go(folder, args.operands.last().and_then(known), heads).into_iter().collect()
        }
        "worktree" if args.operand(0) == "add" => {
            let created = args.value(&["-b", "-B"]);
            if let Some(top) = heads.at(folder).and(args.operands.get(1).and_then(known)) {
                let top = path::resolve(folder, &top);
                let branch =
                    created.or(args.operands.get(2)).filter(|_| !args.has(&["--detach", "-d"]));
                heads.moved.insert(top.clone(), branch.and_then(known));
                heads.added.push(top);
            }
            named(heads, created).into_iter().collect()
        }
        "stash" if args.operand(0) == "branch" => {
            let new = args.operands.get(1);
            named(heads, new).into_iter().chain(go(folder, new.and_then(known), heads)).collect()
        }
        _ => Vec::new(),
    }
}

/// Moves a working tree to a branch, or to one that is not known.
fn go(folder: &str, target: Option<String>, heads: &mut Heads) -> Option<Step> {
    let (top, current) = heads.at(folder)?;
    let stays = target.is_some() && target == current;
    heads.previous.insert(top.clone(), current);
    heads.moved.insert(top, target);
    (!stays).then_some(Step::Leave)
}

/// Whether merging `other` into `branch` only brings it up to date with its remote.
pub fn is_upstream(other: &str, branch: &str) -> bool {
    let is_remote = other.split_once('/').is_some_and(|(_, own)| own == branch);
    is_remote || matches!(other, "@{u}" | "@{upstream}" | "FETCH_HEAD")
}

/// Whether a `git checkout` is about files, and leaves the branch as it is.
fn restores_files(args: &Args, folder: &str, site: &Site) -> bool {
    let is_file = |only: &Word| {
        let kind = |path: &str| site.disk.locate(path).map(|place| place.kind);
        let is_there =
            kind(&path::resolve(folder, &only.text)).is_some_and(|kind| kind != PlaceKind::Missing);
        // Git prefers a branch to a file of the same name.
        let own_ref = path::resolve(site.root, &format!(".git/refs/heads/{}", only.text));
        let is_branch = kind(&own_ref) == Some(PlaceKind::File) && !only.text.starts_with('.');
        (looks_like_a_path(&only.text) || is_there) && !is_branch
    };
    match args.operands.as_slice() {
        _ if args.has(&["-p", "--patch", "--ours", "--theirs"]) => true,
        [] => !args.has(&["--detach"]),
        [only] if args.before_dashes == Some(1) => only.text == "HEAD",
        [only] => {
            args.before_dashes.is_some()
                || only.text == "HEAD"
                || only.text == CURRENT_BRANCH
                || is_file(only)
        }
        _ => true,
    }
}

/// A push with no refspec is taken to go to the branch of the same name, which is git's default.
fn pushes(args: &Args, current: &dyn Fn() -> Option<String>) -> Vec<Step> {
    if args.has(&["--all", "--mirror", "--branches"]) {
        return vec![Step::PushAll];
    }
    let target = |refspec: &Word| {
        let refspec = refspec.text.trim_start_matches('+');
        match refspec.rsplit(':').next().unwrap_or(refspec) {
            "HEAD" | "@" | CURRENT_BRANCH => current().map(Step::Push),
            "" | "refs/heads/*" => Some(Step::PushAll),
            other if other.starts_with("refs/tags/") || other.contains(UNKNOWN) => None,
            own => Some(Step::Push(
                own.trim_start_matches("refs/").trim_start_matches("heads/").to_owned(),
            )),
        }
    };
    match args.operands_from(1) {
        [] if args.has(&["--tags"]) => Vec::new(),
        [] => current().map(Step::Push).into_iter().collect(),
        [first, ..] if first.text == "tag" => Vec::new(),
        refspecs => refspecs.iter().filter_map(target).collect(),
    }
}
