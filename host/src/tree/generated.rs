//! The files and folders that tools write for themselves. Changing them is not work on the project.

use std::path::Path;

/// Nobody keeps work in these, so they are left out even inside a protected folder.
const CACHES: &[&str] = &[
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".eggs",
    ".ipynb_checkpoints",
    ".nyc_output",
    ".turbo",
    ".parcel-cache",
    ".gradle",
    ".idea",
];

/// Builds usually fill these, but a project may also keep its own files under such a name.
const OUTPUTS: &[&str] = &[
    "node_modules",
    "target",
    "build",
    "_build",
    "dist",
    "coverage",
    "htmlcov",
    "venv",
    ".venv",
    ".cache",
    ".next",
    ".nuxt",
    ".svelte-kit",
];

const LITTER: &[&str] = &[".DS_Store", ".coverage", ".eslintcache"];
const LITTER_ENDINGS: &[&str] = &[".pyc", ".swp", ".swo", ".tsbuildinfo", "~"];

/// Claude Code writes these itself while a call is running, as when the user picks "always allow".
const HARNESS_FILES: &[&str] = &[
    ".claude/settings.local.json",
    ".claude/scheduled_tasks.json",
    ".claude/scheduled_tasks.lock",
];

pub(super) fn is_cache(name: &str, folder: &Path) -> bool {
    let has = |mark| folder.join(mark).exists();
    CACHES.contains(&name)
        || name.ends_with(".egg-info")
        || name == "node_modules" && folder.with_file_name("package.json").exists()
        || has("CACHEDIR.TAG")
        || has("pyvenv.cfg")
}

pub(super) fn is_output(name: &str) -> bool {
    OUTPUTS.contains(&name)
}

pub(super) fn is_litter(path: &str) -> bool {
    let name = super::file_name(path);
    LITTER.contains(&name)
        || name == super::restore::DRAFT
        || name.starts_with(".coverage.")
        || LITTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || HARNESS_FILES.contains(&path)
}
