//! Says which files git ignores.

use crate::Site;
use crate::path::{self, PathSet};

pub const EXCLUDE: &str = ".git/info/exclude";

/// The repository's own lists of ignored files. The user's global list is not known.
pub struct Ignores<'s> {
    pub root: &'s str,
    site: &'s Site<'s>,
    /// The path of each list that the call writes to, with the text that it adds.
    pub written: Vec<(String, String)>,
}

impl<'s> Ignores<'s> {
    pub fn new(root: &'s str, site: &'s Site<'s>) -> Self {
        Self { root, site, written: Vec::new() }
    }

    /// `file` counts from the root. A folder ends with a slash.
    pub fn cover(&self, file: &str) -> bool {
        let splits = file.match_indices('/').map(|(slash, _)| file.split_at(slash + 1));
        let lists =
            splits.chain([("", file)]).map(|(folder, rest)| (format!("{folder}.gitignore"), rest));
        lists.chain([(EXCLUDE.to_owned(), file)]).any(|(list, rest)| {
            let stored = self.site.disk.read(&path::join(self.root, &list));
            let added = self.written.iter().filter(|(path, _)| *path == list).map(|(_, text)| text);
            let lines = stored.iter().chain(added).flat_map(|text| text.lines()).map(str::trim);
            PathSet::new(lines.filter(|line| !line.is_empty() && !line.starts_with('#')))
                .matches(rest)
        })
    }
}
