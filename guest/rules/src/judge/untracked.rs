//! Narrows a `git clean` down to the files that it would really take. It leaves tracked files alone.

use super::ignores::Ignores;
use super::paths;
use crate::effects::{Files, Spares, Touch};
use crate::path::{self, AbsGlob, Glob, Paths, Pattern, RelPath};
use crate::{PlaceKind, Site};

/// The effects that stand for `touch` among `paths`. That is `touch` itself if git's state is not known.
pub fn narrowed(touch: &Touch, paths: &Paths, site: &Site) -> Vec<Touch> {
    let Some(taken) = taken(touch, paths, site) else { return vec![touch.clone()] };
    let exact = |file: RelPath| {
        let glob = AbsGlob { base: site.root_path().join(&file), rest: Glob::default() };
        Touch { files: Files { glob, ..touch.files.clone() }, ..touch.clone() }
    };
    taken.into_iter().map(exact).collect()
}

fn taken(touch: &Touch, paths: &Paths, site: &Site) -> Option<Vec<RelPath>> {
    let cleaned = touch.files.glob.relative_to(&site.root_path(), site.casing())?;
    site.disk.checkout(site.root).filter(|_| paths::concerns(paths, touch, site))?;
    let patterns: Vec<String> =
        paths.written().iter().map(|one| path::project_relative(one, site)).collect();
    let mut files = Vec::new();
    if touch.spares != Spares::AllButIgnored {
        let uncommitted = site.disk.uncommitted(site.root, &patterns)?;
        files.extend(uncommitted.into_iter().filter(|it| !it.is_tracked).map(|it| it.path));
    }
    if touch.spares != Spares::TrackedAndIgnored {
        let ignores = Ignores::new(site.root, site);
        for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
            // The search leaves out generated folders, but a rule may name one.
            let named = Pattern::new(pattern).as_path().filter(|named| {
                let place = site.disk.locate(site.root_path().join(named).as_str());
                place.is_some_and(|place| place.kind != PlaceKind::Missing)
            });
            let found = site.disk.find(site.root, "", pattern)?.into_iter();
            let named = named.map(|named| format!("{}/", named.as_str()));
            files.extend(found.chain(named).filter(|file| ignores.cover(file)));
        }
    }
    let is_taken = |file: &RelPath| {
        touch.files.expands_to(&cleaned, file, true, site.casing()) && !touch.files.leaves_out(file)
    };
    Some(files.iter().map(|file| RelPath::new(file)).filter(is_taken).collect())
}
