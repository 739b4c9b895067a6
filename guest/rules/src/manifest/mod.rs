//! Dependencies that an edit adds to a manifest.
//!
//! An edit is often a fragment that no parser accepts, and the rest of the file may be out of reach. So each format
//! has a forgiving scanner, which goes by the shape of a line until it has seen which section it is in.

mod json;
mod lines;
mod toml;

use crate::Site;
use crate::effects::{Change, Hunk, Touch};
use crate::path::{self, glob};
use crate::text::UNKNOWN;
use std::collections::BTreeSet;

/// Lists the dependencies in a text. With `generous`, a line in an unknown section counts whatever its shape.
type Scanner = fn(text: &str, generous: bool) -> Vec<&str>;

const FORMATS: &[(&[&str], Scanner)] = &[
    (&["package.json", "composer.json"], json::names),
    (&["Cargo.toml", "pyproject.toml", "Pipfile", "pixi.toml"], toml::names),
    (&["*requirements*.txt", "*requirements*.in"], lines::requirements),
    (&["setup.py"], toml::setup_py),
    (&["setup.cfg"], lines::setup_cfg),
    (&["environment.yml", "environment.yaml", "pubspec.yaml"], lines::yaml),
    (&["go.mod"], lines::go_mod),
    (&["Gemfile", "*.gemspec"], lines::gemfile),
    (&["pom.xml", "*.csproj"], lines::xml),
    (&["build.gradle", "build.gradle.kts"], lines::gradle),
];

/// Placing a hunk scans the whole file, so only this many are placed.
const MAX_PLACED_HUNKS: usize = 16;

fn scan(scanner: Scanner, text: &str, generous: bool) -> Vec<&str> {
    scanner(text.trim_start_matches('\u{feff}'), generous)
}

fn scanner(file: &str) -> Option<Scanner> {
    let name = path::name(file);
    if path::name(path::parent(file)) == "requirements"
        && (name.ends_with(".txt") || name.ends_with(".in"))
    {
        return Some(lines::requirements);
    }
    let found =
        FORMATS.iter().find(|(globs, _)| globs.iter().any(|glob| glob::name_matches(glob, name)));
    found.map(|(_, scanner)| *scanner)
}

/// The packages that a write adds. With a site, what the file or the project's root already declares is not new.
pub fn added(touch: &Touch, site: Option<&Site>) -> Vec<String> {
    let file = touch.files.path();
    let file = file.as_str();
    let (Some(change), Some(format)) = (&touch.change, scanner(file)) else { return Vec::new() };
    let before = site.and_then(|site| site.disk.read(file));
    let at_root = site.and_then(|site| site.disk.read(&path::join(site.root, path::name(file))));
    let mut known = BTreeSet::new();
    let mut learn = |names: Vec<&str>| {
        for name in names {
            known.insert(key(name));
        }
    };
    before.iter().chain(&at_root).for_each(|text| learn(scan(format, text, false)));
    let texts = match change {
        Change::Whole(text) => vec![text.to_string()],
        Change::Append(text) => vec![format!("{}\n{text}", before.unwrap_or_default())],
        Change::Hunks(hunks) => {
            let place = |(at, hunk): (usize, &Hunk)| {
                let whole = before
                    .as_deref()
                    .filter(|_| at < MAX_PLACED_HUNKS)
                    .and_then(|before| placed(before, hunk));
                whole.unwrap_or_else(|| {
                    learn(scan(format, &hunk.old, true));
                    hunk.new.clone()
                })
            };
            hunks.iter().enumerate().map(place).collect()
        }
    };
    let names = texts.iter().flat_map(|text| scan(format, text, false));
    names
        .filter(|name| !name.is_empty() && !name.contains(UNKNOWN) && known.insert(key(name)))
        .map(str::to_owned)
        .collect()
}

/// Whether one of `manifests`, in `folder` or at the root, already declares a package.
pub fn declares(site: &Site, folder: &str, manifests: &[&str], package: &str) -> bool {
    let files =
        manifests.iter().flat_map(|name| [path::join(folder, name), path::join(site.root, name)]);
    let texts: Vec<_> = files
        .filter(|file| !file.contains(UNKNOWN))
        .filter_map(|file| Some((scanner(&file)?, site.disk.read(&file)?)))
        .collect();
    let package = key(package);
    texts.iter().any(|(format, text)| {
        scan(*format, text, false).into_iter().any(|name| key(name) == package)
    })
}

/// The file with the hunk applied, or at least with its new text in the section where it belongs.
fn placed(file: &str, hunk: &Hunk) -> Option<String> {
    let file = file.replace("\r\n", "\n");
    let old = Some(hunk.old.replace("\r\n", "\n")).filter(|old| !old.trim().is_empty())?;
    if file.contains(&old) {
        return Some(file.replacen(&old, &hunk.new, 1));
    }
    let (start, _) = file.split_once(old.lines().find(|line| !line.trim().is_empty())?)?;
    Some(format!("{start}{}", hunk.new))
}

/// Registries treat these spellings as one name.
fn key(name: &str) -> String {
    name.trim_start_matches('\u{feff}').to_ascii_lowercase().replace(['_', '.'], "-")
}

/// Whether a value has the shape of a version or a range.
fn is_version(value: &str) -> bool {
    let number = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let is_source = ["npm:", "github:", "git+"].iter().any(|source| value.starts_with(source));
    let numeric = number.starts_with(|c: char| c.is_ascii_digit())
        && !number.split(['.', ',']).take(1).any(|major| major.contains(char::is_alphabetic));
    numeric || is_source || matches!(value, "*" | "latest")
}

/// The name that a Python requirement starts with, and the rest of it.
fn requirement(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(
        text.find(|c: char| !(c.is_ascii_alphanumeric() || "-_.".contains(c)))
            .unwrap_or(text.len()),
    );
    let rest = rest.trim();
    let continues = rest.is_empty()
        || rest.starts_with(['<', '>', '=', '!', '~', '[', ';', '@', '(', '#', '\\']);
    (name.starts_with(|c: char| c.is_ascii_alphabetic()) && continues).then_some((name, rest))
}
