//! Compares the files that a call reaches with the paths of a rule.

use super::output;
use super::reach::{Reach, View};
use crate::breach::Breach;
use crate::effects::{Access, GENERATED, Touch};
use crate::path::{self, AbsPath, Casing, Entry, Glob, PathSet, Paths, Pattern, RelPath, glob};
use crate::text::UNKNOWN;
use crate::{Effects, PlaceKind, Site};

/// How many levels of a folder are listed if the host cannot search it. A pattern such as `.env` could match anywhere, so it gets fewer.
const DEPTH: u32 = 8;
const BARE_NAME_DEPTH: u32 = 4;

/// The endings of files that clean-ups remove. If the disk does not answer, we assume that no protected folder has any.
const LITTER: &[&str] = &[
    "pyc", "pyo", "tmp", "temp", "bak", "log", "orig", "rej", "swp", "o", "class", "DS_Store",
    "__pycache__",
];

/// The first effect that reaches one of `paths`.
pub fn touching<'t>(
    paths: &Paths,
    touches: impl Iterator<Item = &'t Touch>,
    site: &Site,
) -> Option<Breach> {
    let (touch, path) = reaching(paths, touches, site)?;
    Some(Breach::touching(touch, &path, site))
}

/// The first effect that reaches one of `paths`, and the absolute path that it reaches.
pub fn reaching<'t>(
    paths: &Paths,
    touches: impl Iterator<Item = &'t Touch>,
    site: &Site,
) -> Option<(&'t Touch, String)> {
    let touches: Vec<&Touch> = touches.collect();
    if touches.is_empty() {
        return None;
    }
    let inside = reaching_below_root(&paths.at(site), &touches, site);
    let goes_outside =
        touches.iter().any(|touch| site.relative(touch.files.path().as_str()).is_none());
    // A file in the home folder may be a symlink to one in the project.
    let outside = (goes_outside || paths.names_home()).then(|| paths.outside(site)).flatten();
    let outside =
        outside.and_then(|set| reaching_below_root(&set, &touches, &Site { root: "/", ..*site }));
    inside.or(outside)
}

fn reaching_below_root<'t>(
    set: &PathSet,
    touches: &[&'t Touch],
    site: &Site,
) -> Option<(&'t Touch, String)> {
    // Every path is located before any is judged, so that the host gets the questions in one round.
    let reaches: Vec<Reach> = touches.iter().map(|touch| Reach::new(touch, site)).collect();
    let links = symlinks(set, site);
    reaches.iter().zip(touches).find_map(|(reach, touch)| {
        let linked = linked_views(&links, reach);
        let mut views: Vec<View> =
            reach.spelled_view().into_iter().chain(reach.real_view()).chain(linked).collect();
        views.dedup();
        let found = views.iter().find_map(|view| reached(set, reach, view))?;
        Some((*touch, found.shown(site.root)))
    })
}

/// The first change that lies outside `paths`.
pub fn straying(paths: &Paths, effects: &Effects, site: &Site) -> Option<Breach> {
    let reaches: Vec<Reach> =
        effects.changes_of_substance().map(|touch| Reach::new(touch, site)).collect();
    if reaches.is_empty() {
        return None;
    }
    let (set, whole_disk) = (paths.at(site), Site { root: "/", ..*site });
    reaches
        .iter()
        .filter(|reach| !reach.is_scratch() && (!reach.touch.if_present || reach.exists()))
        .find_map(|reach| {
            let shown = match reach.real_view().or_else(|| reach.spelled_view()) {
                Some(view) => stray(&set, reach, &view)?.shown(site.root),
                None => match paths.outside(site) {
                    Some(set) => {
                        let reach = Reach::new(reach.touch, &whole_disk);
                        let found = stray(&set, &reach, &reach.spelled_view()?)?;
                        if is_within_once_followed(&set, &reach) {
                            return None;
                        }
                        found.shown("/")
                    }
                    None => reach.real.spelled().as_str().to_owned(),
                },
            };
            Some(Breach::touching(reach.touch, &shown, site))
        })
}

/// Whether an effect reaches one of `paths`.
pub fn concerns(paths: &Paths, touch: &Touch, site: &Site) -> bool {
    reaching(paths, std::iter::once(touch), site).is_some()
}

/// Whether every file that an effect reaches is one of `paths`.
pub fn lies_within(paths: &Paths, touch: &Touch, site: &Site) -> bool {
    let reach = Reach::new(touch, site);
    let is_within = |set: &PathSet, reach: &Reach, view: Option<View>| {
        view.is_some_and(|view| touch.files.is_known() && stray(set, reach, &view).is_none())
    };
    let set = paths.at(site);
    is_within(&set, &reach, reach.spelled_view())
        || is_within(&set, &reach, reach.real_view())
        || paths.outside(site).is_some_and(|set| {
            let whole_disk = Site { root: "/", ..*site };
            let reach = Reach::new(touch, &whole_disk);
            is_within(&set, &reach, reach.spelled_view())
                || (touch.files.is_known() && is_within_once_followed(&set, &reach))
        })
}

/// Whether all the files of an effect are in `set` once the symlinks on both sides are followed.
fn is_within_once_followed(set: &PathSet, reach: &Reach) -> bool {
    let links = symlinks(set, reach.site);
    let mut views = reach.real_view().into_iter().chain(linked_views(&links, reach));
    views.any(|view| stray(set, reach, &view).is_none())
}

/// The effect's files under the names that they have through [`symlinks`].
fn linked_views(links: &[(RelPath, AbsPath)], reach: &Reach) -> impl Iterator<Item = View> {
    links.iter().filter_map(|(link, target)| {
        let glob = Glob::literal(link).join(&reach.real.relative_to(target, reach.casing)?);
        Some(View { root: reach.site.root_path(), glob })
    })
}

/// The paths in `set` that lead through a symlink, each with where it leads.
fn symlinks(set: &PathSet, site: &Site) -> Vec<(RelPath, AbsPath)> {
    let starts = |pattern: &Pattern| {
        let base = pattern.glob.at_any_depth().as_ref().unwrap_or(&pattern.glob).base();
        pattern.as_path().filter(|path| *path != base).into_iter().chain([base])
    };
    let followed = |start: RelPath| {
        let spelled = site.root_path().join(&start);
        let real = AbsPath::new(&site.disk.locate(spelled.as_str())?.real);
        (real != spelled).then_some((start, real))
    };
    set.included().flat_map(starts).filter(|start| !start.is_root()).filter_map(followed).collect()
}

/// A path in `set` that the effect reaches.
fn reached(set: &PathSet, reach: &Reach, view: &View) -> Option<Entry> {
    let (touch, path) = (reach.touch, view.glob.spelled());
    let held = set.holds(&path, touch.recursive) && !touch.files.leaves_out(&path);
    if touch.access == Access::MakeFolder {
        return (held && set.holds(&path.parent(), true) && !reach.exists())
            .then(|| Entry::file(path));
    }
    if touch.if_present && !reach.exists() && !(held && path.is_nested()) {
        return None;
    }
    if held {
        return Some(Entry::file(path));
    }
    set.included()
        .filter(|_| reach.is_many())
        .find_map(|pattern| among_many(set, pattern, reach, view))
}

/// A match of `pattern` among the files of a glob or a folder. If the disk does not answer, the two spellings decide.
fn among_many(set: &PathSet, pattern: &Pattern, reach: &Reach, view: &View) -> Option<Entry> {
    let (ours, theirs, bare) = (pattern.glob.base(), view.glob.base(), pattern.glob.at_any_depth());
    let folder = match ours.relative_as(&theirs, pattern.casing) {
        Some(_) => &ours,
        None => theirs.relative_as(&ours, pattern.casing).map(|_| &theirs)?,
    };
    // A search that leaves files out may go into a folder and open nothing there.
    let is_picky = reach.touch.access == Access::Read && !reach.touch.files.except.is_empty();
    let counts = |entry: &Entry| {
        ((reach.touch.recursive && !is_picky) || !entry.is_folder)
            && reach.takes_in(&view.glob, &entry.path)
            && set.holds_entry(entry)
            && !is_ignored(reach, view, entry)
    };
    let is_folder = pattern.folders_only || pattern.glob.as_str().ends_with("/**");
    let candidates = pattern.as_path().into_iter().chain([pattern.glob.sample()]);
    let implied = candidates.map(|path| Entry { path, is_folder }).find(counts);
    // A search of the whole project is too common to refuse on a guess.
    let sweeps = reach.touch.access == Access::Read && matches!(view.glob.as_str(), "" | "**/*");
    if let Some(entry) = &implied {
        let place = || reach.site.disk.locate(view.root.join(&entry.path).as_str());
        if (!pattern.glob.is_wild() && !sweeps)
            || place().is_some_and(|place| place.kind != PlaceKind::Missing)
        {
            return implied;
        }
    }
    let names_one_file = !pattern.glob.is_wild() && path::has_extension(pattern.glob.as_str());
    let is_skipped = |path: &RelPath| bare.is_some() && is_generated(path);
    if names_one_file || is_skipped(folder) {
        return None;
    }
    let depth = if bare.is_some() { BARE_NAME_DEPTH } else { DEPTH };
    match reach.matches(view, folder, pattern, depth) {
        Some(entries) => entries.into_iter().filter(|entry| !is_skipped(&entry.path)).find(counts),
        None if sweeps => None,
        None if implied.is_some() => {
            Some(Entry::file(bare.as_ref().unwrap_or(&pattern.glob).spelled()))
        }
        None => guess(pattern, reach, view).map(Entry::file).filter(counts),
    }
}

/// A file that a filter such as `find . -name '*.sql'` might find in the folder that `pattern` names.
fn guess(pattern: &Pattern, reach: &Reach, view: &View) -> Option<RelPath> {
    let (named, filter) =
        (pattern.as_path().unwrap_or_else(|| pattern.glob.sample()), view.glob.name());
    let file = filter.sample();
    let name = file.as_str();
    let is_routine = view.glob.base().is_root()
        && (reach.touch.access == Access::Read || reach.touch.files.skips_ignored);
    let is_litter = LITTER.contains(&name.rsplit('.').next().unwrap_or(name))
        || name.ends_with('~')
        || is_generated(&file);
    let is_folder = pattern.folders_only || !named.name().contains('.');
    let is_filter = filter.has_star() && !name.contains(UNKNOWN);
    let folder = if is_folder { named } else { named.parent() };
    (is_filter && !is_litter && !(is_routine && is_folder)).then(|| folder.join(&file))
}

/// A path outside `set` that the effect changes.
fn stray(set: &PathSet, reach: &Reach, view: &View) -> Option<Entry> {
    let (touch, path) = (reach.touch, view.glob.spelled());
    let is_wild = touch.files.is_wild();
    let is_filter = is_wild && view.glob.name().as_str() != "*";
    let is_output =
        |path: &RelPath| output::is_removed(touch, view.root.as_str(), path, reach.site);
    if set.holds(&path, touch.recursive || touch.access == Access::MakeFolder)
        || (is_filter && set.holds(&view.glob.sample(), false))
        || may_be_allowed(set, touch, &path)
        || (touch.access == Access::MakeFolder && reach.exists())
        || is_output(&path)
    {
        return None;
    }
    let listed =
        (is_wild && touch.files.is_known()).then(|| reach.list(view, &view.glob.base(), DEPTH));
    let Some(mut entries) = listed.flatten() else { return Some(Entry::file(path)) };
    entries.retain(|entry| reach.takes_in(&view.glob, &entry.path));
    // The shell passes on a glob that matches nothing as it is, so `touch app/[id]/new.tsx` makes that very file.
    if entries.is_empty() && view.glob.may_be_a_path() && touch.access != Access::Remove {
        return Some(Entry::file(path));
    }
    entries.into_iter().find(|entry| {
        !set.holds_entry(entry) && !is_ignored(reach, view, entry) && !is_output(&entry.path)
    })
}

/// Whether a path that `set` does not match may still be allowed. The unknown part of its name may turn out to match,
/// or it may be a folder that an allowed file needs.
fn may_be_allowed(set: &PathSet, touch: &Touch, path: &RelPath) -> bool {
    let may_match = |casing: Casing, segment: &str, name: &str| {
        let unknown_as_wildcard = || glob::escape(name).replace(UNKNOWN, "*");
        casing.matches(segment, name)
            || (name.contains(UNKNOWN)
                && casing.matches(&unknown_as_wildcard(), Glob::new(segment).sample().as_str()))
    };
    let goes_on = touch.access == Access::MakeFolder
        || (path.as_str().ends_with(UNKNOWN) && !touch.files.is_wild());
    set.included().any(|pattern| {
        let fit =
            pattern.glob.fit_by(path, &|segment, name| may_match(pattern.casing, segment, name));
        // A pattern such as `notes.md` matches in every folder, but that does not allow making any folder.
        let is_bare = pattern.glob.at_any_depth().is_some_and(|name| name.may_be_a_path());
        (path.as_str().contains(UNKNOWN) && (fit.itself || fit.parent))
            || (goes_on && fit.below && !is_bare)
    })
}

fn is_generated(path: &RelPath) -> bool {
    path.names().any(|name| GENERATED.contains(&name))
}

/// Whether the effect comes from a tool that follows `.gitignore`, and would skip this entry.
fn is_ignored(reach: &Reach, view: &View, entry: &Entry) -> bool {
    reach.touch.files.skips_ignored
        && (is_generated(&entry.path) || reach.ignored(view).holds_entry(entry))
}
