//! Finds the package of a workspace in which a command such as `pnpm --filter ui test` runs.

use crate::analyse::Analysis;
use crate::analyse::programs::{Args, Invocation};
use crate::effects::{Access, Word};
use crate::path;
use crate::text::UNKNOWN;

/// The folders in which workspaces usually keep their packages.
const HOMES: &[&str] = &["packages", "apps", "libs", "services", "modules", "tools", ""];

/// In a longer call, packages are no longer looked for on disk.
const MAX_STEPS: usize = 1000;

pub enum Member {
    /// The command chooses no other package.
    Here,
    Folder(Word),
    Every,
    /// There are several, or we cannot find the one that it names.
    Unknown,
}

impl Member {
    /// The package that the options of npm, pnpm or Bun choose.
    pub(super) fn chosen(analysis: &Analysis, call: &Invocation, own: &Args) -> Self {
        let (one, all): (&[&str], &[&str]) = match call.name {
            "npm" => (&["-w", "--workspace"], &["-ws", "--workspaces"]),
            "pnpm" if own.has(&["-w", "--workspace-root"]) => {
                return Self::Folder(Word::new(analysis.site.root));
            }
            "pnpm" | "bun" => (&["-F", "--filter"], &["-r", "--recursive"]),
            _ => return Self::Here,
        };
        match own.values(one).collect::<Vec<_>>().as_slice() {
            [] if !own.has(all) => Self::Here,
            [] => Self::Every,
            [selector] => Self::named(analysis, &selector.text),
            _ => Self::Unknown,
        }
    }

    /// The package that a folder or a name such as `@acme/ui` stands for.
    pub fn named(analysis: &Analysis, selector: &str) -> Self {
        let selector = selector.trim_matches(['{', '}']);
        if selector.contains(['*', '!', '[', '^', UNKNOWN]) || selector.contains("...") {
            return Self::Unknown;
        }
        if selector.starts_with(['.', '/'])
            || (selector.contains('/') && !selector.starts_with('@'))
        {
            return Self::Folder(Word::new(selector));
        }
        if analysis.origin.step > MAX_STEPS {
            return Self::Unknown;
        }
        let folder =
            |home: &&str| path::join(&path::join(analysis.site.root, home), path::name(selector));
        let is_its_own = |folder: &String| {
            let text = analysis.site.disk.read(&path::join(folder, "package.json"))?;
            let manifest: serde_json::Value =
                serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
            let name = manifest.get("name")?.as_str()?;
            Some(name == selector || path::name(name) == selector)
        };
        // All are asked for at once, so that they cost one round.
        let found: Vec<String> =
            HOMES.iter().map(folder).filter(|it| is_its_own(it) == Some(true)).collect();
        found.first().map_or(Self::Unknown, |folder| Self::Folder(Word::new(folder)))
    }

    /// Follows `body` in this package. In an unknown one, a relative path could be any file of the project.
    pub fn enter(&self, analysis: &mut Analysis, body: impl FnOnce(&mut Analysis) -> Word) -> Word {
        let somewhere = Word::unknown().or_some_file();
        let folder = match self {
            Self::Here => return body(analysis),
            Self::Folder(folder) => return analysis.child(Some(folder), body),
            Self::Every => return analysis.child(Some(&Word::pattern("packages/*")), body),
            Self::Unknown => &somewhere,
        };
        let before = analysis.effects.touches.len();
        let (output, place) = analysis.child(Some(folder), |it| (body(it), it.scope.cwd.clone()));
        let own = analysis.effects.touches.split_off(before).into_iter();
        let (vague, known): (Vec<_>, Vec<_>) =
            own.partition(|touch| path::within(&place, touch.files.path().as_str()).is_some());
        analysis.effects.touches.extend(known);
        if vague.iter().any(|touch| touch.access != Access::Read) {
            analysis.change_unnamed();
        }
        output
    }
}
