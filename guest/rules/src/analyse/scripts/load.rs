//! Finds a script and gets its text, from the call itself if that wrote it, and otherwise from the disk.

use crate::analyse::Analysis;
use crate::effects::GENERATED;
use crate::path;
use crate::text::UNKNOWN;
use std::rc::Rc;

/// A longer file is a bundle or the output of a generator, and is not opened.
const MAX_FILE_BYTES: usize = 256 << 10;
/// Each file that is found may cost the host one more round of questions.
const MAX_FILES: usize = 16;
/// How many paths one call may ask about, found or not.
const MAX_QUESTIONS: usize = 128;
/// How many folders are searched for a `package.json` or a justfile.
const MAX_FOLDERS: usize = 8;

const SYSTEM_FOLDERS: &[&str] = &[
    "/usr", "/bin", "/sbin", "/etc", "/opt", "/dev", "/proc", "/sys", "/nix", "/snap", "/System",
    "/Library", "/Applications",
];

pub struct Source {
    /// The absolute path.
    pub path: String,
    /// The text, with no byte order mark and with `\n` at the end of each line.
    pub text: Rc<str>,
}

impl Source {
    pub fn folder(&self) -> &str {
        path::parent(&self.path)
    }
}

impl Analysis<'_> {
    /// The first of these files that exists. All are asked for at once, so that they cost one round.
    pub(super) fn load(&mut self, spellings: &[impl AsRef<str>]) -> Option<Source> {
        if !self.may_open() {
            return None;
        }
        let paths: Vec<String> = spellings
            .iter()
            .filter_map(|spelling| self.absolute(spelling.as_ref()))
            .filter(|path| !path.contains(UNKNOWN) && !self.is_installed(path))
            .collect();
        let texts: Vec<_> = paths.iter().map(|path| self.text_of(path)).collect();
        let (path, text) = paths
            .into_iter()
            .zip(texts)
            .find(|(path, text)| text.is_some() || self.written.contains_key(path))?;
        let text = text.filter(|text| text.len() <= MAX_FILE_BYTES)?;
        self.scripts.spend(text.len(), 0).then(|| Source {
            path,
            text: text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into(),
        })
    }

    /// The nearest file with one of these names, from the current folder up to the root of the project.
    pub(super) fn load_nearest(&mut self, names: &[&str]) -> Option<Source> {
        let (cwd, root) = (self.scope.cwd.clone(), self.site.root);
        let folders = std::iter::successors(Some(&*cwd), |folder| {
            path::within(root, folder).filter(|rest| !rest.is_empty()).map(|_| path::parent(folder))
        });
        let paths: Vec<String> = folders
            .take(MAX_FOLDERS)
            .flat_map(|folder| names.iter().map(move |name| path::join(folder, name)))
            .collect();
        self.load(&paths)
    }

    fn text_of(&mut self, path: &str) -> Option<Rc<str>> {
        if let Some(written) = self.written.get(path) {
            return written.clone();
        }
        let texts = &mut self.scripts.texts;
        if let Some(known) = texts.get(path) {
            return known.clone();
        }
        if texts.len() >= MAX_QUESTIONS || texts.values().flatten().count() >= MAX_FILES {
            return None;
        }
        let text: Option<Rc<str>> = self.site.disk.read(path).map(Rc::from);
        texts.insert(path.to_owned(), text.clone());
        text
    }

    /// Whether a file belongs to the system or to an installed tool, such as `node_modules/.bin/tsc`.
    fn is_installed(&self, file: &str) -> bool {
        let is_generated = |path| path::segments(path).any(|name| GENERATED.contains(&name));
        if let Some(relative) = path::within(self.site.root, file) {
            return is_generated(relative);
        }
        let in_home = self.site.home.and_then(|home| path::within(home, file));
        is_generated(file)
            || in_home.is_some_and(|relative| relative.starts_with('.'))
            || SYSTEM_FOLDERS.iter().any(|folder| path::within(folder, file).is_some())
    }
}
