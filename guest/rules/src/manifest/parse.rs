//! Lists the packages that a whole manifest declares, using a real parser for its format.
//!
//! A package that is part of the project, such as a local path or a member of the workspace, is not listed.

use super::key;
use super::scan::requirement;
use quick_xml::events::{BytesStart, Event};
use serde_json::Value;

/// Returns `None` if the text has a syntax error.
pub type Parser = fn(text: &str) -> Option<Vec<String>>;

pub const NPM_SECTIONS: &[&str] =
    &["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
pub const COMPOSER_SECTIONS: &[&str] = &["require", "require-dev"];

/// Where each format keeps its packages. A `*` stands for every key of a table.
const CARGO_OWNERS: &[&str] = &["", "workspace", "target.*"];
const CARGO_TABLES: &[&str] = &[
    "dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies",
    "build_dependencies",
];
const PIXI_OWNERS: &[&str] = &["", "target.*", "feature.*", "feature.*.target.*", "package"];
const PIXI_TABLES: &[&str] = &[
    "dependencies", "pypi-dependencies", "host-dependencies", "build-dependencies",
    "run-dependencies",
];
const POETRY_TABLES: &[&str] = &[
    "tool.poetry.dependencies",
    "tool.poetry.dev-dependencies",
    "tool.poetry.group.*.dependencies",
];
const PYPROJECT_LISTS: &[&str] = &[
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
    "build-system.requires",
    "tool.uv.dev-dependencies",
    "tool.rye.dev-dependencies",
    "tool.pdm.dev-dependencies.*",
    "tool.hatch.envs.*.dependencies",
    "tool.hatch.envs.*.extra-dependencies",
];

pub fn npm(text: &str) -> Option<Vec<String>> {
    let document = serde_json::from_str(text).ok()?;
    let is_remote = |(_, version): &Declared| !version.as_str().is_some_and(is_local_version);
    Some(entries(&document, NPM_SECTIONS).filter(is_remote).map(name).collect())
}

pub fn composer(text: &str) -> Option<Vec<String>> {
    let document = serde_json::from_str(text).ok()?;
    // A name without a vendor, such as `php` or `ext-json`, is part of the platform.
    Some(
        entries(&document, COMPOSER_SECTIONS).map(name).filter(|name| name.contains('/')).collect(),
    )
}

pub fn cargo(text: &str) -> Option<Vec<String>> {
    let document = toml::from_str(text).ok()?;
    let owners = CARGO_OWNERS.iter().flat_map(|place| find(&document, place));
    let crates = owners.flat_map(|owner| entries(owner, CARGO_TABLES)).filter(is_external);
    // In `short = { package = "long-name" }` the key is only the name that the code uses.
    let real_name = |(key, source): Declared| {
        source.get("package").and_then(Value::as_str).unwrap_or(key).to_owned()
    };
    Some(crates.map(real_name).collect())
}

pub fn pyproject(text: &str) -> Option<Vec<String>> {
    let document = toml::from_str(text).ok()?;
    let lists = PYPROJECT_LISTS.iter().flat_map(|place| find(&document, place));
    let mut names: Vec<String> = lists.flat_map(requirements).collect();
    names.extend(entries(&document, POETRY_TABLES).filter(is_external).map(name));
    names.extend(find(&document, "tool.pixi").into_iter().flat_map(pixi_packages));
    let local = entries(&document, &["tool.uv.sources"]).filter(|entry| !is_external(entry));
    let itself = find(&document, "project.name").into_iter().filter_map(Value::as_str);
    let own: Vec<String> = local.map(|(name, _)| name).chain(itself).map(key).collect();
    names.retain(|name| !own.contains(&key(name)));
    Some(without_python(names))
}

pub fn pipfile(text: &str) -> Option<Vec<String>> {
    let document = toml::from_str(text).ok()?;
    Some(entries(&document, &["packages", "dev-packages"]).filter(is_external).map(name).collect())
}

pub fn pixi(text: &str) -> Option<Vec<String>> {
    Some(without_python(pixi_packages(&toml::from_str(text).ok()?)))
}

pub fn conda(text: &str) -> Option<Vec<String>> {
    let document: Value = serde_saphyr::from_str(text).ok()?;
    let items = document.get("dependencies").and_then(Value::as_array).into_iter().flatten();
    let names = items.flat_map(|item| match item.as_str() {
        // An item may name its channel first, and put a space before its version: `conda-forge::numpy 1.26`.
        Some(spec) => {
            let word = spec.rsplit("::").next().and_then(|spec| spec.split_whitespace().next());
            word.and_then(package).into_iter().collect()
        }
        None => item.get("pip").map(requirements).unwrap_or_default(),
    });
    Some(without_python(names.collect()))
}

pub fn pubspec(text: &str) -> Option<Vec<String>> {
    let document = serde_saphyr::from_str(text).ok()?;
    Some(
        entries(&document, &["dependencies", "dev_dependencies"])
            .filter(is_external)
            .map(name)
            .collect(),
    )
}

pub fn maven(text: &str) -> Option<Vec<String>> {
    xml(text, |open, event| match (open, event) {
        ([.., outer, inner], Event::Text(text))
            if is(outer, "dependency") && is(inner, "artifactId") =>
        {
            Some(text.trim().to_owned())
        }
        _ => None,
    })
}

pub fn nuget(text: &str) -> Option<Vec<String>> {
    xml(text, |_, event| match event {
        Event::Start(tag) if is(tag, "PackageReference") => {
            Some(tag.try_get_attribute("Include").ok()??.value.into_owned())
        }
        _ => None,
    })
}

/// Whether a version in `package.json` points into the project.
pub fn is_local_version(version: &str) -> bool {
    ["workspace:", "file:", "link:", "portal:", "./", "../"]
        .iter()
        .any(|start| version.starts_with(start))
}

/// A package's name, and its version or source.
type Declared<'d> = (&'d str, &'d Value);

fn name((name, _): Declared) -> String {
    name.to_owned()
}

fn is_external((_, source): &Declared) -> bool {
    ["path", "workspace", "sdk"].iter().all(|key| source.get(key).is_none())
}

/// The values at a place such as `tool.poetry.group.*.dependencies`.
fn find<'d>(document: &'d Value, place: &str) -> Vec<&'d Value> {
    place.split_terminator('.').fold(vec![document], |found, step| {
        let entries = found.into_iter().filter_map(Value::as_object).flatten();
        entries.filter(|(key, _)| step == "*" || step == *key).map(|(_, value)| value).collect()
    })
}

/// The entries of the tables at these places.
fn entries<'d>(document: &'d Value, places: &'d [&str]) -> impl Iterator<Item = Declared<'d>> {
    let tables = places.iter().flat_map(|place| find(document, place)).filter_map(Value::as_object);
    tables.flatten().map(|(name, source)| (name.as_str(), source))
}

fn pixi_packages(settings: &Value) -> Vec<String> {
    let owners = PIXI_OWNERS.iter().flat_map(|place| find(settings, place));
    owners.flat_map(|owner| entries(owner, PIXI_TABLES)).filter(is_external).map(name).collect()
}

/// The names in a list of Python requirements.
fn requirements(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).filter_map(package).collect()
}

fn package(spec: &str) -> Option<String> {
    requirement(spec.trim()).map(|(name, _)| name.to_owned())
}

/// Python and pip are listed among the packages, but only to choose their versions.
fn without_python(mut names: Vec<String>) -> Vec<String> {
    names.retain(|name| !matches!(name.as_str(), "python" | "pip"));
    names
}

/// Collects the names that `pick` finds. It is given the open elements, outermost first, and the next event.
fn xml(text: &str, pick: fn(&[BytesStart], &Event) -> Option<String>) -> Option<Vec<String>> {
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut names) = (Vec::new(), Vec::new());
    loop {
        let event = reader.read_event().ok()?;
        names.extend(pick(&open, &event));
        match event {
            Event::Start(tag) => open.push(tag),
            Event::End(_) => drop(open.pop()),
            Event::Eof => return open.is_empty().then_some(names),
            _ => {}
        }
    }
}

fn is(tag: &BytesStart, name: &str) -> bool {
    tag.local_name().as_ref() == name
}
