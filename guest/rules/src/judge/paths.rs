//! The rules about paths.

use super::reach::{Reach, View, sample};
use crate::breach::Breach;
use crate::effects::{Access, GENERATED, Touch};
use crate::path::{self, Pattern, glob};
use crate::text::UNKNOWN;
use crate::{Effects, PathSet, PlaceKind, Site};

/// How far down a folder is looked into. A bare name could be anywhere, so that search is kept shallow.
const DEPTH: u32 = 8;
const BARE_NAME_DEPTH: u32 = 4;

/// Endings of files that clean-ups remove. Without the disk's word, a protected folder is taken to hold none.
const LITTER: &[&str] = &[
    "pyc", "pyo", "tmp", "temp", "bak", "log", "orig", "rej", "swp", "o", "class", "DS_Store",
    "__pycache__",
];

/// The first effect that reaches a file in `set`.
pub fn touching<'t>(
    set: &PathSet,
    touches: impl Iterator<Item = &'t Touch>,
    site: &Site,
) -> Option<Breach> {
    // Every path is located before any is judged, so that the host gets the questions in one round.
    let reaches: Vec<Reach> = touches.map(|touch| Reach::new(touch, site)).collect();
    let aliases = if reaches.is_empty() { Vec::new() } else { aliases(set, site) };
    reaches.iter().find_map(|reach| {
        let aliased = aliases.iter().filter_map(|(base, real)| {
            Some(View {
                root: site.root,
                path: path::join(base, &path::composed(path::within(real, &reach.real)?)),
            })
        });
        let mut views: Vec<View> =
            reach.spelled_view().into_iter().chain(reach.real_view()).chain(aliased).collect();
        views.dedup();
        let found = views.iter().find_map(|view| reached(set, reach, view))?;
        Some(Breach::touching(reach.touch, &path::join(site.root, &found), site))
    })
}

/// The first change that lies outside `set`.
pub fn straying(set: &PathSet, effects: &Effects, site: &Site) -> Option<Breach> {
    let reaches: Vec<Reach> =
        effects.changes_of_substance().map(|touch| Reach::new(touch, site)).collect();
    reaches
        .iter()
        .filter(|reach| !reach.is_scratch() && (!reach.touch.if_present || reach.exists()))
        .find_map(|reach| {
            let shown = match reach.real_view().or_else(|| reach.spelled_view()) {
                Some(view) => path::join(site.root, &stray(set, reach, &view)?),
                None => reach.real.clone(),
            };
            Some(Breach::touching(reach.touch, &shown, site))
        })
}

/// Whether a write is to one of the files in `set`.
pub fn concerns(set: &PathSet, touch: &Touch, site: &Site) -> bool {
    touching(set, std::iter::once(touch), site).is_some()
}

/// The paths in `set` that are themselves symlinks, each with where it leads.
fn aliases(set: &PathSet, site: &Site) -> Vec<(String, String)> {
    let alias = |pattern: &Pattern| {
        let base =
            pattern.glob.strip_prefix("**/").map_or(pattern.base(), |name| glob::split(name).0);
        let spelled = path::join(site.root, Some(base).filter(|base| !base.is_empty())?);
        let real = site.disk.locate(&spelled)?.real;
        (real != spelled).then(|| (base.to_owned(), real))
    };
    set.included().filter_map(alias).collect()
}

/// A path in `set` that the effect reaches.
fn reached(set: &PathSet, reach: &Reach, view: &View) -> Option<String> {
    let touch = reach.touch;
    let held = set.holds(&view.path, touch.recursive) && !reach.leaves_out(&view.path);
    if touch.access == Access::MakeFolder {
        return (held && set.holds(path::parent(&view.path), true) && !reach.exists())
            .then(|| view.path.clone());
    }
    if touch.if_present && !reach.exists() && !(held && view.path.contains('/')) {
        return None;
    }
    if held {
        return Some(view.path.clone());
    }
    set.included()
        .filter(|_| reach.is_many())
        .find_map(|pattern| among_many(set, pattern, reach, view))
}

/// A match of `pattern` among the files of a glob or a folder: one on disk, or failing that one that the two
/// spellings imply.
fn among_many(set: &PathSet, pattern: &Pattern, reach: &Reach, view: &View) -> Option<String> {
    let (base, floats) = (reach.base(view), pattern.glob.starts_with("**/"));
    let deeper = |outer: &str, inner| path::within(outer, inner).map(|_| inner);
    let folder = deeper(base, pattern.base()).or(deeper(pattern.base(), base))?;
    let counts = |file: &String| {
        let is_folder = file.ends_with('/');
        let is_taken = (reach.touch.recursive || !is_folder) && reach.takes_in(&view.path, file);
        is_taken && set.holds(file, is_folder) && !is_ignored(reach, view, file)
    };
    let names_folder = pattern.folders_only || pattern.glob.ends_with("/**");
    let implied = Some(sample(&pattern.glob) + if names_folder { "/" } else { "" }).filter(counts);
    // A search of the whole project is too common to refuse on a guess.
    let sweeps = reach.touch.access == Access::Read && matches!(view.path.as_str(), "" | "**/*");
    if let Some(file) = &implied {
        let is_literal = !glob::is_wild(&pattern.glob);
        let exists = || {
            reach
                .site
                .disk
                .locate(&path::resolve(view.root, file))
                .is_some_and(|place| place.kind != PlaceKind::Missing)
        };
        if (is_literal && !sweeps) || exists() {
            return implied;
        }
    }
    if !glob::is_wild(&pattern.glob) && path::has_extension(&pattern.glob) {
        return None;
    }
    if floats && is_generated(folder) {
        return None;
    }
    match reach.list(view, folder, if floats { BARE_NAME_DEPTH } else { DEPTH }) {
        Some(files) => {
            files.into_iter().filter(|file| !(floats && is_generated(file))).find(counts)
        }
        None if sweeps => None,
        None => implied
            .map(|_| pattern.glob.trim_start_matches("**/").to_owned())
            .or_else(|| guess(pattern, reach, view).filter(counts)),
    }
}

/// A file that a filter such as `find . -name '*.sql'` would find in a folder that `pattern` names.
fn guess(pattern: &Pattern, reach: &Reach, view: &View) -> Option<String> {
    let (folder, name) = (sample(&pattern.glob), sample(path::name(&view.path)));
    let is_routine = reach.base(view).is_empty()
        && (reach.touch.access == Access::Read || reach.touch.files.skips_ignored);
    let is_litter = LITTER.contains(&name.rsplit('.').next().unwrap_or(&name))
        || name.ends_with('~')
        || is_generated(&name);
    let is_folder = pattern.folders_only || !path::name(&folder).contains('.');
    let is_filter = path::name(&view.path).contains('*') && !name.contains(UNKNOWN);
    let file = if is_folder {
        path::join(&folder, &name)
    } else {
        path::join(path::parent(&folder), &name)
    };
    (is_filter && !is_litter && !(is_routine && is_folder)).then_some(file)
}

/// A path outside `set` that the effect changes.
fn stray(set: &PathSet, reach: &Reach, view: &View) -> Option<String> {
    let (touch, spelled) = (reach.touch, view.path.as_str());
    let is_folder = touch.recursive || touch.access == Access::MakeFolder;
    if set.holds(spelled, is_folder)
        || (touch.files.wild && !path::name(spelled).eq("*") && set.holds(&sample(spelled), false))
    {
        return None;
    }
    // The unknown part of a name may be just what is allowed, and an allowed file needs its folders.
    let may_match = |glob: &str, name: &str| {
        glob::name_matches(glob, name)
            || (name.contains(UNKNOWN)
                && glob::name_matches(&name.replace(UNKNOWN, "*"), &sample(glob)))
    };
    let goes_on =
        touch.access == Access::MakeFolder || (spelled.ends_with(UNKNOWN) && !touch.files.wild);
    let may_be_allowed = set.included().any(|pattern| {
        let fit = glob::fit_by(&pattern.glob, spelled, &may_match);
        // A bare name could be anywhere, but is meant for one place.
        let is_bare = pattern.glob.strip_prefix("**/").is_some_and(|name| !glob::is_wild(name));
        let leads_there = fit.below && !is_bare;
        (spelled.contains(UNKNOWN) && (fit.itself || fit.parent)) || (goes_on && leads_there)
    });
    if may_be_allowed || (touch.access == Access::MakeFolder && reach.exists()) {
        return None;
    }
    let listed = (touch.files.wild && touch.files.is_known())
        .then(|| reach.list(view, reach.base(view), DEPTH))
        .flatten();
    let Some(files) = listed else { return Some(view.path.clone()) };
    files.into_iter().find(|file| {
        reach.takes_in(spelled, file)
            && !set.holds(file, file.ends_with('/'))
            && !is_ignored(reach, view, file)
    })
}

fn is_generated(path: &str) -> bool {
    path::segments(path).any(|segment| GENERATED.contains(&segment))
}

/// Whether a tool that honours `.gitignore` would pass the file by.
fn is_ignored(reach: &Reach, view: &View, file: &str) -> bool {
    if !reach.touch.files.skips_ignored {
        return false;
    }
    is_generated(file) || reach.ignored(view).matches(file)
}
