//! Scans a piece of `package.json` or `composer.json`.

use super::is_version;
use crate::manifest::parse::{COMPOSER_SECTIONS, NPM_SECTIONS, is_local_version};

/// Keys that take a version and are not packages.
const NOT_PACKAGES: &[&str] = &["version", "node", "npm", "pnpm", "yarn", "bun", "vscode", "port"];

pub fn npm(text: &str, generous: bool) -> Vec<&str> {
    names(text, generous, NPM_SECTIONS)
}

pub fn composer(text: &str, generous: bool) -> Vec<&str> {
    let mut names = names(text, generous, COMPOSER_SECTIONS);
    names.retain(|name| name.contains('/'));
    names
}

fn names<'t>(text: &'t str, generous: bool, sections: &[&str]) -> Vec<&'t str> {
    let (mut names, mut open, mut key) = (Vec::new(), Vec::new(), None);
    let mut escaped = false;
    let mut pieces = text.split(|c| {
        let splits = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        splits
    });
    while let Some(between) = pieces.next() {
        for bracket in between.chars() {
            match bracket {
                '{' | '[' => open.push(key.take().unwrap_or("")),
                '}' | ']' => drop(open.pop()),
                _ => {}
            }
        }
        let Some(string) = pieces.next() else { break };
        let Some(name) = key.replace(string).filter(|_| between.trim() == ":") else { continue };
        let is_dependency = match open.as_slice() {
            // The document's own braces have no key.
            [section] | ["", section] => sections.contains(section),
            [_, ..] => false,
            [] => {
                generous
                    || (is_version(string)
                        && !NOT_PACKAGES.contains(&name)
                        && !name.contains(char::is_uppercase))
            }
        };
        if is_dependency && !is_local_version(string) {
            names.push(name);
        }
    }
    names
}
