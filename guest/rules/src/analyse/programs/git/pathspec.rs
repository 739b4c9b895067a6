//! The paths that git is given. They may start with magic, as `:/`, `:!dist` and `:(top,glob)src/**` do.

use crate::analyse::Analysis;
use crate::effects::Word;
use crate::path;

pub struct Pathspec<'w> {
    word: &'w Word,
    /// What follows the magic.
    pub path: &'w str,
    /// It counts from the top of the working tree, and not from the current folder.
    pub from_top: bool,
    pub excludes: bool,
    magic: &'w str,
}

impl<'w> Pathspec<'w> {
    pub fn new(word: &'w Word) -> Self {
        let text = word.text.as_str();
        let (magic, path) = match text.strip_prefix(':') {
            Some(long) if long.starts_with('(') => long.split_once(')').unwrap_or(("", text)),
            Some(short) => {
                short.split_at(short.find(|c| !"/!^".contains(c)).unwrap_or(short.len()))
            }
            None => ("", text),
        };
        Self {
            word,
            path,
            from_top: magic.contains('/') || magic.contains("top"),
            excludes: magic.contains(['!', '^']) || magic.contains("exclude"),
            magic,
        }
    }

    pub fn has_magic(&self) -> bool {
        !self.magic.is_empty()
    }

    /// The files that it stands for. git expands a quoted glob itself, and matches it at any depth.
    pub fn files(&self, analysis: &Analysis) -> Word {
        let site = analysis.site;
        let in_project = site.relative(&analysis.scope.cwd).is_some();
        let start = if self.from_top && in_project { site.root } else { "." };
        let text = match self.magic.contains("icase") {
            true => self.path.to_lowercase(),
            false => self.path.to_owned(),
        };
        let word = match self.has_magic() {
            true => Word::new(path::join(start, &text)),
            false => self.word.clone(),
        };
        // A star in the name of the project's own folder is not a wildcard.
        let own = path::within(site.root, &word.text).unwrap_or(&word.text);
        let Some(star) = own.find('*').filter(|_| !self.magic.contains("literal")) else {
            return word;
        };
        if word.wild || self.magic.contains("glob") {
            return word.with_stars_expanded();
        }
        let name_start = own.split_at(star).0.rfind('/').map_or(0, |slash| slash + 1);
        let (folder, names) = word.text.split_at(word.text.len() - own.len() + name_start);
        Word::pattern(folder).below(names)
    }
}

/// The files that these pathspecs stand for together. If all of them exclude something, git starts from everything.
pub fn files(analysis: &Analysis, words: &[Word]) -> Vec<Word> {
    let (excluded, included): (Vec<_>, Vec<_>) =
        words.iter().map(Pathspec::new).partition(|spec| spec.excludes);
    let mut all: Vec<Word> = included.iter().map(|spec| spec.files(analysis)).collect();
    if all.is_empty() && !excluded.is_empty() {
        all.push(Word::new("."));
    }
    for files in &mut all {
        excluded.iter().for_each(|spec| files.leave_out(spec.path));
    }
    all
}
