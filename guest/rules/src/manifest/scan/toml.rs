//! Scans a piece of a TOML manifest. It also scans `setup.py`, whose lists look the same.

use super::{is_version, requirement};

/// If a table's name ends in one of these, its keys are packages.
const TABLES: &[&str] = &[
    "dependencies", "dev-dependencies", "build-dependencies", "pypi-dependencies", "packages",
    "dev-packages",
];

/// The value of each of these keys is a list of requirements. So is every value in one of the `TABLES_OF_LISTS`.
const LISTS: &[&str] = &[
    "dependencies", "dev-dependencies", "requires", "install_requires", "tests_require",
    "setup_requires", "extras_require",
];
const TABLES_OF_LISTS: &[&str] =
    &["optional-dependencies", "dependency-groups", "dev-dependencies"];

const USUAL_GROUPS: &[&str] = &["dev", "test", "docs", "lint"];

/// These keys are not packages, though their values may look like versions. The same goes for a key that ends in
/// `version`.
const NOT_PACKAGES: &[&str] = &[
    "edition", "resolver", "python", "requires-python", "python_requires", "opt-level", "debug",
    "msrv", "rev", "tag", "branch", "description", "name", "include", "exclude",
];

pub fn names(text: &str, generous: bool) -> Vec<&str> {
    let mut names = Vec::new();
    // Both are `None` until a line shows which table or list the text is in.
    let (mut table, mut in_list) = (None::<&str>, None::<bool>);
    let pinned = text
        .lines()
        .any(|line| line.trim().starts_with(['"', '\'']) && strings(line).any(is_pinned));
    for line in text
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line).trim())
        .filter(|line| !line.starts_with('#'))
    {
        if let Some(header) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .filter(|name| !name.starts_with('"'))
        {
            let mut parts = header.rsplit('.');
            let (last, outer) = (parts.next().unwrap_or(header), parts.next().unwrap_or(""));
            names.extend(
                (outer.ends_with("dependencies") && TABLES.contains(&outer)).then_some(last),
            );
            // `[tool.setuptools.packages]` is about the project's own packages.
            (table, in_list) = (Some(if last == "packages" { header } else { last }), Some(false));
        } else if let Some((key, value)) = assignment(line) {
            let is_list = value.starts_with('[');
            let wanted = LISTS.contains(&key)
                || table.map_or_else(
                    || USUAL_GROUPS.contains(&key) || strings(value).any(is_pinned),
                    |table| TABLES_OF_LISTS.contains(&table),
                );
            in_list = Some(is_list && wanted && !value.ends_with(']'));
            if is_list && (wanted || (generous && table.is_none())) {
                names.extend(requirements(value));
            } else if !is_list && is_package(table, key, value, generous) {
                names.extend(key.split('.').next());
            }
        } else if line.starts_with(']') {
            in_list = Some(false);
        } else if !line.starts_with('{') && in_list.unwrap_or(generous || pinned) {
            names.extend(requirements(line));
        }
    }
    names
}

pub fn setup_py(text: &str, generous: bool) -> Vec<&str> {
    let is_fragment = !text.contains("setup(");
    let (mut names, mut depth, mut wanted) = (Vec::new(), 0usize, false);
    let mut pieces = text.split(['"', '\'']).peekable();
    while let (Some(code), Some(string)) = (pieces.next(), pieces.next()) {
        for piece in code.split_inclusive(['[', '{', ']', '}']) {
            if piece.ends_with(['[', '{'])
                && (wanted || LISTS.iter().any(|list| piece.contains(list)))
            {
                (depth, wanted) = (depth + 1, true);
            } else if piece.ends_with([']', '}']) {
                depth = depth.saturating_sub(1);
                wanted = depth > 0;
            }
        }
        let is_key = pieces.peek().is_some_and(|next| next.trim_start().starts_with(':'));
        if !is_key && (wanted || is_pinned(string) || (generous && is_fragment)) {
            names.extend(requirement(string).map(|(name, _)| name));
        }
    }
    names
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once('=')?;
    let key = key.trim();
    let key = key.strip_prefix('"').and_then(|key| key.strip_suffix('"')).unwrap_or(key);
    let is_key =
        !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_key.then(|| (key, value.trim()))
}

fn is_package(table: Option<&str>, key: &str, value: &str, generous: bool) -> bool {
    let has = |field: &str| {
        value.starts_with('{')
            && value
                .split(['{', ','])
                .any(|pair| assignment(pair).is_some_and(|(key, _)| key == field))
    };
    // These are not new packages: the workspace already declares them, or they are the project's own code.
    if key.ends_with(".workspace")
        || key.ends_with(".path")
        || has("workspace")
        || has("path")
        || key == "python"
    {
        return generous;
    }
    match table {
        Some(table) => TABLES.contains(&table),
        None if generous => true,
        None if NOT_PACKAGES.contains(&key) || key.ends_with("version") => false,
        None => {
            has("version")
                || has("git")
                || (value.starts_with(['"', '\'']) && strings(value).take(1).any(is_version))
        }
    }
}

fn strings(line: &str) -> impl Iterator<Item = &str> {
    let quote = line.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"');
    line.split(quote).skip(1).step_by(2)
}

fn requirements(line: &str) -> impl Iterator<Item = &str> {
    strings(line).filter_map(requirement).map(|(name, _)| name)
}

fn is_pinned(string: &str) -> bool {
    let bound = requirement(string)
        .map(|(_, rest)| rest.rsplit(']').next().unwrap_or(rest).trim_start_matches([' ', '(']));
    bound.is_some_and(|bound| [">", "<", "==", "~="].iter().any(|sign| bound.starts_with(sign)))
}
