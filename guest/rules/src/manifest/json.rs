//! `package.json` and `composer.json`.

use super::is_version;

const SECTIONS: &[&str] = &[
    "dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "require",
    "require-dev",
];

/// Keys that take a version and are not packages.
const NOT_PACKAGES: &[&str] =
    &["version", "node", "npm", "pnpm", "yarn", "bun", "php", "vscode", "port"];

pub fn names(text: &str, generous: bool) -> Vec<&str> {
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
        let is_local =
            ["workspace:", "file:", "link:"].iter().any(|scheme| string.starts_with(scheme));
        let is_dependency = match open.last() {
            Some(section) => SECTIONS.contains(section) && name != "php",
            None => {
                generous
                    || (is_version(string)
                        && !NOT_PACKAGES.contains(&name)
                        && !name.contains(char::is_uppercase))
            }
        };
        if is_dependency && !is_local {
            names.push(name);
        }
    }
    names
}
