//! Recognises the removal of build output, which a build brings back. `rm -rf dist` is one, and `rm .env` is not.

use super::ignores::Ignores;
use crate::effects::{Access, GENERATED, Touch};
use crate::path::RelPath;
use crate::{PlaceKind, Site};

/// Besides the generated folders, these hold or are what builds and tests leave behind.
const NAMES: &[&str] = &[
    "dist", "build", "_build", "out", "bin", "obj", "coverage", ".coverage", "htmlcov",
    ".nyc_output", ".turbo", ".nuxt", ".output", ".svelte-kit", ".parcel-cache", ".vite",
    ".angular", ".gradle", ".dart_tool", ".build", "DerivedData", "_site", "storybook-static",
    "test-results", "playwright-report", ".eslintcache", ".eggs", ".nox", ".hypothesis",
    ".DS_Store", "tmp",
];
const ENDINGS: &[&str] = &[".egg-info", ".tsbuildinfo", ".pyc", ".o", ".class", ".log"];

/// Whether `touch` removes this path, and the path is named like output, and git ignores it or it is not there.
pub fn is_removed(touch: &Touch, root: &str, path: &RelPath, site: &Site) -> bool {
    let is_output = |name: &str| {
        let is_generated = GENERATED.contains(&name) && name != ".git";
        is_generated || NAMES.contains(&name) || ENDINGS.iter().any(|end| name.ends_with(end))
    };
    let is_missing = || {
        let place = site.disk.locate(&crate::path::join(root, path.as_str()));
        !touch.files.is_wild() && place.is_some_and(|place| place.kind == PlaceKind::Missing)
    };
    touch.access == Access::Remove
        && path.names().any(is_output)
        && (Ignores::new(root, site).cover(&format!("{}/", path.as_str())) || is_missing())
}
