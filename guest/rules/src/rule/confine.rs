//! Confines a rule to the folder or the paths that its instruction file is about.

use super::Rule;
use super::before_stop::CHANGED;
use super::field::{Field, PASSES, STOPS, WITHIN};
use crate::path::{self, Glob, Pattern, RelPath, glob, is_in_home, signed};
use crate::refusal::{MAX_ENTRIES, MAX_ENTRY_BYTES};
use crate::{PlaceKind, Site};
use serde_json::Value;
use std::sync::Arc;

impl Rule {
    /// The same rule, for `paths` in `folder` only. With neither, it is unchanged.
    ///
    /// `folder` is a real path from the project's root. `paths` are patterns that count from it, and none stands for
    /// the whole folder. The rule's own patterns may count from that folder or from the root. Its examples are
    /// dropped, because they were written for the whole project.
    pub fn confined(self, folder: &str, paths: &[String], site: &Site) -> Self {
        let folder = Folder(RelPath::new(folder));
        let paths: Vec<&str> = paths
            .iter()
            .map(|written| written.trim())
            .filter(|written| !signed(written).1.is_empty())
            .collect();
        if folder.0.is_root() && paths.is_empty() {
            return self;
        }
        let rule = self.relative_to(site);
        let (fields, mut raw) = (rule.path_fields(), Arc::unwrap_or_clone(rule.raw));
        for field in fields.filter(|_| !folder.0.is_root()) {
            let entries = raw.get_mut(field.name).and_then(Value::as_array_mut);
            for entry in entries.into_iter().flatten() {
                if let Value::String(written) = entry {
                    *written = folder.rebased(written, field, site);
                }
            }
        }
        raw.retain(|name, _| name != STOPS.name && name != PASSES.name);
        raw.insert(WITHIN.name.to_owned(), folder.scope(&paths).into());
        Self::from(raw)
    }
}

struct Folder(RelPath);

impl Folder {
    /// The value of `within`.
    fn scope(&self, paths: &[&str]) -> Vec<String> {
        let patterns = paths.iter().flat_map(|written| alternatives(written));
        let mut scope: Vec<String> = patterns.map(|written| self.holding(&written)).collect();
        if scope.len() >= MAX_ENTRIES {
            scope.clear();
        }
        if scope.iter().all(|written| written.starts_with('!')) {
            scope.insert(0, self.holding("./"));
        }
        scope
    }

    /// One of the rule's own patterns, counted from the project's root.
    fn rebased(&self, written: &str, field: &Field, site: &Site) -> String {
        let (sign, body) = signed(written);
        let pattern = Pattern::new(body);
        if let Some(rest) = self.strip_from(body) {
            return self.holding(&format!("{sign}./{rest}"));
        }
        let is_kept = match pattern.glob.at_any_depth() {
            _ if is_in_home(body) || self.is_passed_by(&pattern.glob) => true,
            // A change in one package may call for a line in the whole project's changelog.
            _ if field.name == CHANGED.name => self.lacks_what_the_root_has(&pattern, site),
            // A name matches in every folder, so `within` is enough, unless it is the name of a folder above.
            Some(_) => !pattern.matches(&self.0, true),
            None => false,
        };
        if is_kept { written.to_owned() } else { self.holding(written) }
    }

    /// What follows the folder in a pattern that begins by spelling it.
    fn strip_from(&self, body: &str) -> Option<String> {
        let mut own = path::segments(body);
        let spells = |segment: &str, name: &str| {
            path::same_name(segment, name) || path::same_name(segment, &glob::escape(name))
        };
        self.0.names().all(|name| own.next().is_some_and(|it| spells(it, name))).then(|| {
            let rest = own.collect::<Vec<_>>().join("/");
            if body.ends_with('/') { rest + "/" } else { rest }
        })
    }

    /// Whether a glob leads from the root into the folder through a wildcard, as `packages/*/dist` does.
    fn is_passed_by(&self, glob: &Glob) -> bool {
        !glob.base().is_root() && glob.fit(&self.0).below
    }

    fn lacks_what_the_root_has(&self, pattern: &Pattern, site: &Site) -> bool {
        let path = pattern.as_path().unwrap_or_else(|| pattern.glob.base());
        let exists = |path: &RelPath| {
            let place = site.disk.locate(site.root_path().join(path).as_str());
            place.is_some_and(|place| place.kind != PlaceKind::Missing)
        };
        !exists(&self.0.join(&path)) && exists(&path)
    }

    /// A pattern that counts from the folder, as one that counts from the root and that a rule accepts.
    fn holding(&self, written: &str) -> String {
        let (sign, body) = signed(written);
        let pattern = Pattern::new(body);
        if self.0.is_root() && !body.starts_with(['/', '.', '~', '$']) && is_accepted(written) {
            return written.to_owned();
        }
        let mut names: Vec<String> = self.0.names().map(glob::escape).collect();
        for segment in pattern.glob.segments() {
            match segment {
                ".." if names.pop().is_some() => {}
                // No file of the project has this name.
                ".." => names.push(r"\.\.".to_owned()),
                _ if fast_glob::validate(segment).is_ok() => names.push(segment.to_owned()),
                _ => names.push(glob::escape(segment)),
            }
        }
        let mut is_folder = pattern.folders_only || pattern.glob.is_empty();
        loop {
            let path = names.join("/");
            // Without `./`, one name would match in every folder, and some first characters would have a meaning.
            let is_plain = names.len() > 1 && !path.starts_with(['!', '~', '$', ' ']);
            let start = if is_plain { "" } else { "./" };
            let end = if is_folder && !names.is_empty() { "/" } else { "" };
            let whole = format!("{sign}{start}{path}{end}");
            // A folder above stands in for a pattern that is too long.
            if is_accepted(&whole) || names.pop().is_none() {
                return whole;
            }
            is_folder = true;
        }
    }
}

fn is_accepted(written: &str) -> bool {
    written.len() <= MAX_ENTRY_BYTES && Pattern::check(written).is_ok()
}

/// Our globs are matched one name at a time, so `{src/api,lib}/*.ts` must become two patterns.
fn alternatives(written: &str) -> Vec<String> {
    let split = |written: &str| {
        written.match_indices('{').find_map(|(at, _)| {
            let (before, rest) = written.split_at(at);
            let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
            let spans_folders = inside.contains('/') && !inside.contains('{');
            let choices = inside.split(',').map(|choice| format!("{before}{choice}{after}"));
            (spans_folders && !before.ends_with('\\')).then(|| choices.collect::<Vec<_>>())
        })
    };
    let (mut open, mut done) = (vec![written.to_owned()], Vec::new());
    while let Some(next) = open.pop().filter(|_| done.len() < MAX_ENTRIES) {
        match split(&next) {
            Some(choices) => open.extend(choices.into_iter().rev()),
            None => done.push(next),
        }
    }
    done
}
