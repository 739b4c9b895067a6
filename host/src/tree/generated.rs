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
    "test-results",
    "playwright-report",
];

/// Merely looking at a folder, a file or a database makes these, even in a protected folder.
const LITTER_ENDINGS: &[&str] = &[".DS_Store", ".swp", ".swo", "-shm"];

/// Tests and builds leave these behind. They count only if git tracks them or a rule covers them by name.
const LEAVINGS: &[&str] = &["coverage.xml", "coverage.json", "lcov.info", "junit.xml", "nohup.out"];
const LEAVINGS_ENDINGS: &[&str] =
    &[".coverage", ".eslintcache", ".tsbuildinfo", ".pyc", ".profraw", ".log", ".tgz", ".whl", "~"];

/// Claude Code writes these itself while a call is running, as when the user picks "always allow".
const HARNESS_FILES: &[&str] = &[
    ".claude/settings.local.json",
    ".claude/scheduled_tasks.json",
    ".claude/scheduled_tasks.lock",
];

pub(super) fn is_cache(name: &str, folder: &Path) -> bool {
    let has = |mark| folder.join(mark).exists();
    is_cache_name(name)
        || name == "node_modules" && folder.with_file_name("package.json").exists()
        || has("CACHEDIR.TAG")
        || has("pyvenv.cfg")
}

pub(super) fn is_cache_name(name: &str) -> bool {
    CACHES.contains(&name) || name.ends_with(".egg-info")
}

pub(super) fn is_leaving(path: &str) -> bool {
    let name = super::file_name(path);
    LEAVINGS.contains(&name)
        || name.starts_with(".coverage.")
        || LEAVINGS_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || is_litter(path)
}

/// SQLite makes an empty log beside a database that is only read.
pub(super) fn is_empty_log(path: &str, size: u64) -> bool {
    size == 0 && path.ends_with("-wal")
}

pub(super) fn is_output(name: &str) -> bool {
    OUTPUTS.contains(&name)
}

pub(super) fn is_litter(path: &str) -> bool {
    let name = super::file_name(path);
    name == super::restore::DRAFT
        || name == ".git"
        || LITTER_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || HARNESS_FILES.contains(&path)
}
