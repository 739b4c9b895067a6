//! Says where a path lies: in the project, in a scratch folder, or elsewhere.
//!
//! The disk is asked only about a path that comes close, so an ordinary call waits for no answer here.

use super::{AbsPath, Casing, TEMP_FOLDERS, composed, join, name, parent, within};
use crate::Site;
use crate::text::UNKNOWN;

/// How many folders of one path that are named like the project's are tried.
const MAX_NAMESAKES: usize = 3;

impl Site<'_> {
    pub(crate) fn root_path(&self) -> AbsPath {
        AbsPath::new(self.root)
    }

    /// How the project's disk compares names. The root's folder stands for the whole project.
    pub fn casing(&self) -> Casing {
        self.casing_of(self.root)
    }

    /// How names are compared at an absolute path, which need not exist.
    pub(crate) fn casing_at(&self, path: &str) -> Casing {
        let is_inside = self.root != "/" && within(self.root, path).is_some();
        self.casing_of(if is_inside { self.root } else { path })
    }

    fn casing_of(&self, folder: &str) -> Casing {
        Casing::ignored_if(self.disk.ignores_case(folder) == Some(true))
    }

    /// What `find` gives for the disk at `path`, which is asked only if that matters. Whatever `find` finds where case
    /// matters, it must also find where case is ignored.
    pub(crate) fn by_casing<T>(&self, path: &str, find: impl Fn(Casing) -> Option<T>) -> Option<T> {
        let loose = find(Casing::Ignored)?;
        find(Casing::Matters).or_else(|| (self.casing_at(path) == Casing::Ignored).then_some(loose))
    }

    /// `path` relative to the project, if it lies inside. Symlinks in the project are not followed.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        self.inside(path).map(|rest| composed(rest).into_owned())
    }

    /// The path with the project's root spelled as we spell it, if it lies inside.
    pub(crate) fn respelled(&self, path: String) -> String {
        if within(self.root, &path).is_some() {
            return path;
        }
        self.inside_by_another_way(&path).map(|rest| join(self.root, rest)).unwrap_or(path)
    }

    fn inside<'p>(&self, path: &'p str) -> Option<&'p str> {
        within(self.root, path).or_else(|| self.inside_by_another_way(path))
    }

    /// On a Mac, the project `/private/tmp/app` is also `/tmp/app` and `/private/tmp/App`.
    fn inside_by_another_way<'p>(&self, path: &'p str) -> Option<&'p str> {
        let own_name = name(self.root);
        if !path.starts_with('/') || own_name.is_empty() {
            return None;
        }
        let ends = path.match_indices('/').map(|(at, _)| at).skip(1).chain([path.len()]);
        let splits = ends.map(|end| path.split_at(end));
        let namesakes = splits.filter(|(start, _)| Casing::Ignored.same(name(start), own_name));
        namesakes.take(MAX_NAMESAKES).find_map(|(start, rest)| {
            let rest = rest.trim_start_matches('/');
            // A symlink to the project is not the project itself, because removing it does no harm.
            let (followed, last) =
                if rest.is_empty() { (parent(start), name(start)) } else { (start, "") };
            let place = (!start.contains(UNKNOWN)).then(|| self.disk.locate(followed)).flatten();
            let real = join(place.as_ref().map_or(followed, |place| &place.real), last);
            self.by_casing(self.root, |casing| casing.same(&real, self.root).then_some(rest))
        })
    }

    /// Whether writing at `path` changes nothing that the user cares about. A project that itself lies in a
    /// temp folder is still a project, and the settings in a home folder there are still the user's.
    pub(crate) fn is_scratch(&self, path: &str) -> bool {
        let home =
            self.home.filter(|home| within(home, path).is_some_and(|own| own.starts_with('.')));
        let mut folders =
            TEMP_FOLDERS.iter().copied().chain(self.scratch.iter().map(String::as_str));
        folders.any(|folder| {
            self.by_casing(folder, |casing| casing.within(folder, path)).is_some()
                && self
                    .inside(path)
                    .is_none_or(|_| self.inside(folder).is_some_and(|it| !it.is_empty()))
                && home.is_none_or(|home| within(folder, home).is_none())
        })
    }
}
