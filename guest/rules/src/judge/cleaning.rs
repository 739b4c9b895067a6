//! Works out whether a `git clean` deletes one of the project's ignored folders that holds nested repositories.
//! Git leaves those alone unless it is forced twice.

use crate::Site;
use crate::analyse::programs::Args;
use crate::analyse::programs::git::{Pathspec, Subcommand};
use crate::effects::{Run, Word};
use crate::path::{self, AbsPath, Glob, Pattern, RelPath, glob};
use crate::text::UNKNOWN;

/// `name` is the name of the folder, which lies at the project's root.
pub fn deletes(run: &Run, name: &str, site: &Site) -> bool {
    let Some(Subcommand { name: "clean", args, folder }) = Subcommand::of(run) else {
        return false;
    };
    let only_ignored = args.has(&["-X"]);
    let is_thorough = forces(&args) > 1
        && args.has(&["-x"]) != only_ignored
        && (args.has(&["-d"]) || !args.operands.is_empty())
        && !args.has(&["-i", "--interactive"]);
    if !is_thorough || folder.contains(UNKNOWN) {
        return false;
    }
    let (folder, ours) = (AbsPath::new(&site.respelled(folder)), site.root_path().resolve(name));
    let top = match site.disk.checkout(folder.as_str()) {
        Some(checkout) => AbsPath::new(&checkout.top),
        None if site.relative(folder.as_str()).is_some() => site.root_path(),
        None => folder.clone(),
    };
    let Some(from_top) = ours.relative_to(&top) else { return false };
    let specs = args.operands.iter().map(|word| Spec::new(word, &folder, &top));
    let (excluded, included): (Vec<_>, Vec<_>) = specs.partition(|spec| spec.excludes);
    let is_taken = match included.is_empty() {
        true => ours.relative_to(&folder).is_some(),
        false => included.iter().any(|spec| spec.takes_in(&ours)),
    };
    let inner = from_top.join(&RelPath::new(&UNKNOWN.to_string()));
    let patterns = [ignores(&args, &from_top), ignores(&args, &inner)];
    let is_spared = match only_ignored {
        // Here `-e` adds to what is deleted, and git may take an ignored folder whatever the paths leave out.
        true => patterns == [Some(false); 2],
        false => patterns.contains(&Some(true)) || excluded.iter().any(|spec| spec.takes_in(&ours)),
    };
    is_taken && !is_spared
}

fn forces(args: &Args) -> usize {
    args.options.iter().fold(0, |count, (name, _)| match name.as_str() {
        "--no-force" => 0,
        name => count + usize::from(matches!(name, "-f" | "--force")),
    })
}

/// Whether the patterns after `-e` make git ignore this very folder. `None` if none of them matches it.
fn ignores(args: &Args, folder: &RelPath) -> Option<bool> {
    let written = args.values(&["-e", "--exclude"]).filter(|word| !word.text.starts_with("./"));
    let patterns = written.map(|word| Pattern::new(&word.text));
    // To git, `a/**` matches what is in `a`, but not `a` itself.
    let fits = |Pattern { glob, .. }: &Pattern| match glob.name().as_str() {
        "**" => glob.join(&Glob::new("*")).fit(folder).itself,
        _ => glob.fit(folder).itself,
    };
    patterns.filter(fits).last().map(|pattern| !pattern.negated)
}

/// One of the paths that git was given.
struct Spec {
    path: AbsPath,
    excludes: bool,
}

impl Spec {
    fn new(word: &Word, folder: &AbsPath, top: &AbsPath) -> Self {
        let Pathspec { path, from_top, excludes, .. } = Pathspec::new(word);
        Self { path: if from_top { top } else { folder }.resolve(path), excludes }
    }

    /// Whether it names `folder` or one above it.
    fn takes_in(&self, folder: &AbsPath) -> bool {
        let mut names = path::segments(folder.as_str());
        path::segments(self.path.as_str()).all(|own| {
            names
                .next()
                .is_some_and(|name| path::same_name(own, name) || glob::name_matches(own, name))
        })
    }
}
