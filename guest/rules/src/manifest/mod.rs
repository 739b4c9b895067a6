//! Finds the packages that a write adds to a manifest, such as `package.json`.
//!
//! We apply the write to the file on disk, parse the document before and after, and compare the two sets of packages.
//!
//! Sometimes there is no document to parse. The file may be unreadable, the edit may not fit it (the old text of a
//! `sed` script is a regex), or the result may have a syntax error. We then scan the new text for lines that look like
//! dependencies, which is less exact. If the file is unreadable, every package in a whole new text counts as new.

pub mod edit;
mod parse;
mod scan;

use crate::Site;
use crate::effects::{Change, Hunk, Touch};
use crate::path::{self, Casing};
use crate::text::{SHOWN_UNKNOWN, UNKNOWN, readable};
use parse::Parser;
use scan::{Scanner, json, lines};
use std::collections::BTreeSet;

/// One type of manifest.
struct Format {
    /// Globs for the file's name.
    files: &'static [&'static str],
    /// `None` if the format is a plain list or a program, which only its scanner reads.
    parser: Option<Parser>,
    scanner: Scanner,
}

const fn parsed(files: &'static [&'static str], parser: Parser, scanner: Scanner) -> Format {
    Format { files, parser: Some(parser), scanner }
}

const fn scanned(files: &'static [&'static str], scanner: Scanner) -> Format {
    Format { files, parser: None, scanner }
}

const REQUIREMENTS: Format =
    scanned(&["*requirements*.txt", "*requirements*.in"], lines::requirements);

const FORMATS: &[Format] = &[
    parsed(&["package.json"], parse::npm, json::npm),
    parsed(&["composer.json"], parse::composer, json::composer),
    parsed(&["Cargo.toml"], parse::cargo, scan::toml::names),
    parsed(&["pyproject.toml"], parse::pyproject, scan::toml::names),
    parsed(&["Pipfile"], parse::pipfile, scan::toml::names),
    parsed(&["pixi.toml"], parse::pixi, scan::toml::names),
    parsed(&["environment.yml", "environment.yaml"], parse::conda, lines::yaml),
    parsed(&["pubspec.yaml"], parse::pubspec, lines::yaml),
    parsed(&["pom.xml"], parse::maven, lines::xml),
    parsed(&["*.csproj"], parse::nuget, lines::xml),
    REQUIREMENTS,
    scanned(&["setup.py"], scan::toml::setup_py),
    scanned(&["setup.cfg"], lines::setup_cfg),
    scanned(&["go.mod"], lines::go_mod),
    scanned(&["Gemfile", "*.gemspec"], lines::gemfile),
    scanned(&["build.gradle", "build.gradle.kts"], lines::gradle),
];

/// The packages that a write adds. Given a site, we read the file and the manifest of the same name at the project's
/// root, and a package that either declares is not new.
pub fn added(touch: &Touch, site: Option<&Site>) -> Vec<String> {
    let file = touch.files.path();
    let Some(change) = &touch.change else { return Vec::new() };
    let format = match site {
        Some(site) => {
            site.by_casing(file.as_str(), |casing| Format::of_cased(file.as_str(), casing))
        }
        None => Format::of(file.as_str()),
    };
    let Some(format) = format else { return Vec::new() };
    let before = site.and_then(|site| site.disk.read(file.as_str()));
    let at_root = site.and_then(|site| site.disk.read(&path::join(site.root, file.name())));
    new_packages(
        format,
        before.as_deref(),
        change,
        at_root.filter(|text| Some(text) != before.as_ref()),
    )
}

/// The packages that a manifest has gained. `file` is its path from the project's root.
pub fn gained(file: &str, before: &str, after: &str, site: &Site) -> Vec<String> {
    let Some(format) = Format::of(file) else { return Vec::new() };
    let at_root =
        file.contains('/').then(|| site.disk.read(&path::join(site.root, path::name(file))));
    new_packages(format, Some(before), &Change::Whole(after.into()), at_root.flatten())
}

pub fn is_manifest(file: &str) -> bool {
    Format::of(file).is_some()
}

/// Path patterns that match every manifest.
pub fn patterns() -> Vec<String> {
    let names = FORMATS.iter().flat_map(|format| format.files);
    names.chain(&["**/requirements/*.{txt,in}"]).map(|name| (*name).to_owned()).collect()
}

fn new_packages(
    format: &Format,
    before: Option<&str>,
    change: &Change,
    at_root: Option<String>,
) -> Vec<String> {
    let (old, new) = format.compare(before, change).unwrap_or_else(|| format.guess(before, change));
    let in_root = at_root.iter().flat_map(|text| format.read(text));
    let mut known: BTreeSet<String> =
        old.into_iter().chain(in_root).map(|name| key(&name)).collect();
    let is_known = |name: &str| !name.is_empty() && !name.contains([UNKNOWN, SHOWN_UNKNOWN]);
    new.into_iter().filter(|name| is_known(name) && known.insert(key(name))).collect()
}

/// Whether one of `manifests`, in `folder` or at the project's root, already declares a package.
pub fn declares(site: &Site, folder: &str, manifests: &[&str], package: &str) -> bool {
    let files =
        manifests.iter().flat_map(|name| [path::join(folder, name), path::join(site.root, name)]);
    // Every file is asked for before any is searched, so that the host gets the questions in one round.
    let texts: Vec<_> = files
        .filter(|file| !file.contains(UNKNOWN))
        .filter_map(|file| Some((Format::of(&file)?, site.disk.read(&file)?)))
        .collect();
    let package = key(package);
    texts.iter().any(|(format, text)| format.read(text).iter().any(|name| key(name) == package))
}

/// The packages before a write, and after it.
type BeforeAndAfter = (Vec<String>, Vec<String>);

impl Format {
    fn of(file: &str) -> Option<&'static Self> {
        Self::of_cased(file, Casing::Matters)
    }

    fn of_cased(file: &str, casing: Casing) -> Option<&'static Self> {
        let name = path::name(file);
        if casing.same(path::name(path::parent(file)), "requirements")
            && casing.matches("*.{txt,in}", name)
        {
            return Some(&REQUIREMENTS);
        }
        FORMATS.iter().find(|format| format.files.iter().any(|glob| casing.matches(glob, name)))
    }

    /// The packages in a whole file. `None` if it has a syntax error.
    fn parse(&self, text: &str) -> Option<Vec<String>> {
        match self.parser {
            Some(parser) => parser(&readable(without_bom(text))),
            None => Some(self.scan(text, false)),
        }
    }

    fn scan(&self, text: &str, generous: bool) -> Vec<String> {
        (self.scanner)(without_bom(text), generous).into_iter().map(str::to_owned).collect()
    }

    fn read(&self, text: &str) -> Vec<String> {
        self.parse(text).unwrap_or_else(|| self.scan(text, false))
    }

    /// Compares whole files. `None` if the file after the write cannot be worked out, or cannot be parsed.
    fn compare(&self, before: Option<&str>, change: &Change) -> Option<BeforeAndAfter> {
        let new = self.parse(&edit::applied(before, change)?)?;
        // The write may repair a broken file, such as one with a merge conflict. Any name in that file counts as old.
        let old = before.map(|text| self.parse(text).unwrap_or_else(|| words(text)));
        Some((old.unwrap_or_default(), new))
    }

    /// Scans the pieces of text that a write shows.
    fn guess(&self, before: Option<&str>, change: &Change) -> BeforeAndAfter {
        let mut old = self.scan(before.unwrap_or_default(), false);
        let texts = match change {
            Change::Whole(text) => vec![text.to_string()],
            Change::Append(text) => vec![format!("{}\n{text}", before.unwrap_or_default())],
            Change::Hunks(hunks) => {
                let place = |(at, hunk): (usize, &Hunk)| {
                    let file = before.filter(|_| at < edit::MAX_PLACED_HUNKS);
                    file.and_then(|file| edit::placed(file, hunk)).unwrap_or_else(|| {
                        old.extend(self.scan(&hunk.old, true));
                        hunk.new.clone()
                    })
                };
                hunks.iter().enumerate().map(place).collect()
            }
        };
        (old, texts.iter().flat_map(|text| self.scan(text, false)).collect())
    }
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Every run of characters that could be a package's name.
fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !(c.is_alphanumeric() || "-_./@".contains(c))).map(str::to_owned).collect()
}

/// The form in which two names are compared. Registries treat `Flask_Login` and `flask-login` as one package.
pub fn key(name: &str) -> String {
    without_bom(name).to_ascii_lowercase().replace(['_', '.'], "-")
}
