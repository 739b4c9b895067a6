//! Globs. They are matched one name at a time, so that we can also ask whether a folder may hold a match.

use super::{AbsPath, Casing, RelPath, composed, join, name, segments, tidied};
use crate::text::UNKNOWN;

/// The most segments in a glob. Each one takes one bit of the matcher's state.
pub const MAX_SEGMENTS: usize = 60;

/// This is longer than any file name. It keeps matching cheap whatever the input.
const MAX_NAME: usize = 1024;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// Whether the text holds a character that a glob reads as a wildcard.
pub fn is_wild(text: &str) -> bool {
    text.contains(WILDCARDS)
}

/// Whether a glob gives the character a meaning.
pub fn is_special(c: char) -> bool {
    c == '\\' || WILDCARDS.contains(&c)
}

fn has_special(text: &str) -> bool {
    text.bytes().any(|byte| is_special(byte.into()))
}

/// The glob that matches exactly this text.
pub fn escape(text: &str) -> String {
    if !has_special(text) {
        return text.to_owned();
    }
    text.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Each character of a glob, and whether a backslash made it literal.
fn characters(glob: &str) -> impl Iterator<Item = (char, bool)> {
    let mut rest = glob.chars();
    std::iter::from_fn(move || match rest.next()? {
        '\\' => Some((rest.next().unwrap_or('\\'), true)),
        c => Some((c, false)),
    })
}

fn has_any(glob: &str, wildcards: &[char]) -> bool {
    has_special(glob) && characters(glob).any(|(c, literal)| !literal && wildcards.contains(&c))
}

/// Whether one file name matches one segment of a glob.
///
/// People write `[id].tsx` and mean the file of that name. So a glob also matches its own text, and its brackets are
/// tried both as a class and as plain characters.
pub fn name_matches(glob: &str, name: &str) -> bool {
    // fast-glob reads a leading `!` as "not".
    let matches = |glob: &str| match glob.starts_with('!') {
        true => fast_glob::glob_match(format!("\\{glob}"), name),
        false => fast_glob::glob_match(glob, name),
    };
    let with_plain_brackets = || {
        let escaped = characters(glob)
            .flat_map(|(c, literal)| (literal || c == '[').then_some('\\').into_iter().chain([c]));
        escaped.collect::<String>()
    };
    glob == name
        || (glob.len().max(name.len()) <= MAX_NAME
            && has_special(glob)
            && (matches(glob) || (name.contains('[') && matches(&with_plain_brackets()))))
}

/// How a path relates to a glob.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// The path matches.
    pub itself: bool,
    /// A folder above the path matches.
    pub parent: bool,
    /// Something below the path could match.
    pub below: bool,
}

/// A pattern for relative paths, in composed form. A backslash makes the next character literal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Glob(String);

impl Glob {
    /// Reads text that is meant as a pattern.
    pub fn new(pattern: &str) -> Self {
        Self(tidied(&composed(pattern)))
    }

    /// The glob that matches only this path.
    pub fn literal(path: &RelPath) -> Self {
        Self(escape(path.as_str()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it has no segments, and so matches only the root.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        segments(&self.0)
    }

    /// Its last segment.
    pub fn name(&self) -> Self {
        Self(name(&self.0).to_owned())
    }

    pub fn join(&self, rest: &Self) -> Self {
        Self(join(&self.0, &rest.0))
    }

    pub fn is_wild(&self) -> bool {
        has_any(&self.0, &WILDCARDS)
    }

    pub fn has_star(&self) -> bool {
        has_any(&self.0, &['*'])
    }

    /// Whether it may well be meant as one path. Real names often hold brackets and braces, but seldom `*` or `?`.
    pub fn may_be_a_path(&self) -> bool {
        !has_any(&self.0, &['*', '?'])
    }

    /// What follows a leading `**/`. Such a glob matches at any depth.
    pub fn at_any_depth(&self) -> Option<Self> {
        self.0.strip_prefix("**/").map(|rest| Self(rest.to_owned()))
    }

    /// The path that it spells, with each wildcard taken as a plain character.
    pub fn spelled(&self) -> RelPath {
        match has_special(&self.0) {
            true => RelPath::new(&characters(&self.0).map(|(c, _)| c).collect::<String>()),
            false => RelPath::new(&self.0),
        }
    }

    /// The real path in which all its matches lie, and the pattern below that path.
    pub fn split(&self) -> (RelPath, Self) {
        let all: Vec<&str> = self.segments().collect();
        let (base, rest) =
            all.split_at(all.iter().take_while(|one| !has_any(one, &WILDCARDS)).count());
        (Self(base.join("/")).spelled(), Self(rest.join("/")))
    }

    pub fn base(&self) -> RelPath {
        self.split().0
    }

    /// One path that it matches, to stand for them all: `src/**/*.{ts,js}` gives `src/x.ts`.
    pub fn sample(&self) -> RelPath {
        let text = self.segments().filter(|segment| *segment != "**").collect::<Vec<_>>().join("/");
        let (mut sample, mut rest, mut in_braces) = (String::new(), characters(&text), false);
        while let Some(next) = rest.next() {
            match next {
                ('*' | '?', false) => sample.push('x'),
                ('[', false) => {
                    sample.extend(rest.next().map(|(c, _)| c));
                    rest.find(|next| *next == (']', false));
                }
                ('{', false) => in_braces = true,
                (',', false) if in_braces => in_braces = !rest.any(|next| next == ('}', false)),
                ('}', false) if in_braces => in_braces = false,
                (c, _) => sample.push(c),
            }
        }
        RelPath::new(&sample)
    }

    pub fn fit(&self, path: &RelPath) -> Fit {
        self.fit_by(path, &name_matches)
    }

    pub fn fit_as(&self, path: &RelPath, casing: Casing) -> Fit {
        self.fit_by(path, &|segment, name| casing.matches(segment, name))
    }

    /// Like [`Self::fit`], but `matches(segment, name)` decides each name. It also decides whether `**` may pass a name.
    pub fn fit_by(&self, path: &RelPath, matches: &dyn Fn(&str, &str) -> bool) -> Fit {
        let parts: Vec<&str> = self.segments().take(MAX_SEGMENTS + 1).collect();
        if parts.len() > MAX_SEGMENTS {
            return Fit::default();
        }
        let end = 1u64 << parts.len();
        let past_globstars = |states: u64| {
            let globstars = parts.iter().enumerate().filter(|(_, part)| **part == "**");
            globstars.fold(states, |states, (at, _)| states | (states & (1 << at)) << 1)
        };
        let (mut states, mut parent) = (past_globstars(1), false);
        for name in path.names() {
            parent |= states & end != 0;
            let live = parts
                .iter()
                .enumerate()
                .filter(|(at, part)| states & (1 << at) != 0 && matches(part, name));
            states = past_globstars(
                live.fold(0, |next, (at, part)| next | 1 << (at + usize::from(*part != "**"))),
            );
            if states == 0 {
                break;
            }
        }
        Fit { itself: states & end != 0, parent, below: states & !end != 0 }
    }
}

/// A real path, and a pattern for the files below it. If the pattern is empty, this is just the path.
#[derive(Clone, Debug)]
pub struct AbsGlob {
    pub base: AbsPath,
    pub rest: Glob,
}

impl AbsGlob {
    /// The files that `pattern` matches in `folder`. The names before its first wildcard become part of the base.
    pub fn new(folder: &AbsPath, pattern: &Glob) -> Self {
        let (literal, rest) = pattern.split();
        Self { base: folder.join(&literal), rest }
    }

    /// The path that it spells, with each wildcard taken as a plain character.
    pub fn spelled(&self) -> AbsPath {
        if self.rest.is_empty() { self.base.clone() } else { self.base.join(&self.rest.spelled()) }
    }

    /// The same files, with the last name of the base moved into the pattern. `None` at the root of the disk.
    pub fn widened(&self) -> Option<Self> {
        let rest = Glob::literal(&RelPath::new(self.base.name())).join(&self.rest);
        Some(Self { base: self.base.parent()?, rest })
    }

    /// The same files, with a base that stops before the first name that is partly unknown.
    pub fn known_part(mut self) -> Self {
        while self.base.as_str().contains(UNKNOWN)
            && let Some(wider) = self.widened()
        {
            self = wider;
        }
        self
    }

    /// The same files as a pattern from `folder`, if the base lies in that folder.
    pub fn relative_to(&self, folder: &AbsPath, casing: Casing) -> Option<Glob> {
        Some(Glob::literal(&self.base.relative_as(folder, casing)?).join(&self.rest))
    }
}
