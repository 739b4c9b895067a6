//! Finds out whether another user, or an agent in a sandbox, could put a file at a path.
//!
//! A sandbox lets an agent write to its project and to the folders for temporary files. Hooks run
//! outside the sandbox, so native code from there would let the agent out.
//!
//! The home folder and the folders above it are taken on trust. Whoever can write to one of those
//! can already replace the harness's settings, and so run anything as the user.

use crate::data_dir::home;
use crate::path::{AbsolutePath, RealPath};
use crate::roots::STATE;
use crate::sys::TEMPORARY_FOLDERS;
use crate::sys::access::{Opening, is_closed_to_others};
use intent_review_words::say;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};
use std::{env, fmt};

/// Linux follows this many symlinks in one path.
const MOST_LINKS: u32 = 40;

/// A step on the way to a path that someone else can change.
#[derive(Debug)]
pub(crate) struct Exposure {
    pub place: PathBuf,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Others(Opening),
    Temporary,
    Project,
}

impl fmt::Display for Exposure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = self.place.display();
        match self.cause {
            Cause::Others(Opening::Everyone) => say!(out, "every user can write to {place}"),
            Cause::Others(Opening::Group) => say!(out, "a whole group can write to {place}"),
            Cause::Others(Opening::Owner(user)) => {
                say!(out, "{place} belongs to another user, number {user}")
            }
            Cause::Temporary => say!(
                out,
                "{place} is for temporary files, and an agent can write there even from a sandbox"
            ),
            Cause::Project => {
                say!(out, "{place} is a project, and an agent can write there even from a sandbox")
            }
        }
    }
}

impl std::error::Error for Exposure {}

/// What is known about the folders that agents can write to.
pub(crate) struct Surroundings {
    home: Option<RealPath>,
    project: Option<PathBuf>,
    own_temporary: Option<RealPath>,
}

impl Surroundings {
    /// `project` is the real path of the project that is being worked on.
    pub fn of(project: Option<&Path>) -> Self {
        let named = env::var_os("TMPDIR").filter(|folder| !folder.is_empty());
        Self {
            home: home().map(RealPath::new),
            project: project.map(Path::to_owned),
            own_temporary: named.map(RealPath::new),
        }
    }

    /// Follows `path` from the top, through every symlink, and fails at the first step that is
    /// exposed. Otherwise it returns what is at the end, if the path leads anywhere.
    pub fn inspect(&self, path: &Path) -> Result<Option<Metadata>, Exposure> {
        let (mut real, mut rest) =
            (PathBuf::new(), self.with_real_home(AbsolutePath::new(path).to_path_buf()));
        let (mut last, mut links) = (None, 0);
        while let Some(part) = rest.components().next() {
            let after: PathBuf = rest.components().skip(1).collect();
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                part => real.push(part),
            }
            rest = after;
            last = None;
            if self.home.as_ref().is_some_and(|home| home.starts_with(&real)) {
                continue;
            }
            let Ok(about) = fs::symlink_metadata(&real) else { return Ok(None) };
            if let Some(cause) = self.cause(&real, &about) {
                return Err(Exposure { place: real, cause });
            }
            if about.is_symlink() {
                links += 1;
                let target = fs::read_link(&real).ok().filter(|_| links <= MOST_LINKS);
                let Some(target) = target else { return Ok(None) };
                real.pop();
                rest = target.join(rest);
            }
            last = Some(about);
        }
        Ok(last)
    }

    /// What [`Self::inspect`] takes on trust, if that is in fact exposed.
    pub fn exposure_of_home(&self) -> Option<Exposure> {
        let own_temporary = self.own_temporary.clone();
        Self { home: None, project: None, own_temporary }.inspect(self.home.as_ref()?).err()
    }

    fn cause(&self, real: &Path, about: &Metadata) -> Option<Cause> {
        if !about.is_symlink() && self.is_temporary(real) {
            Some(Cause::Temporary)
        } else if about.is_dir() && self.is_project(real) {
            Some(Cause::Project)
        } else {
            let is_shut_in = || real.ancestors().skip(1).any(is_closed_to_others);
            Opening::of(about)
                .filter(|opening| *opening != Opening::Group || !is_shut_in())
                .map(Cause::Others)
        }
    }

    /// The way to the home folder is trusted too, though it may lead through a symlink.
    fn with_real_home(&self, path: PathBuf) -> PathBuf {
        let inside = home().and_then(|spelled| Some(path.strip_prefix(spelled).ok()?.to_owned()));
        inside.zip(self.home.as_ref()).map_or(path, |(inside, home)| home.join(inside))
    }

    fn is_temporary(&self, folder: &Path) -> bool {
        TEMPORARY_FOLDERS.iter().any(|each| folder == Path::new(each))
            || self.own_temporary.as_deref() == Some(folder)
    }

    /// The agents of the user's other projects count too. A throwaway home has no other projects,
    /// and may share compiled code from a checkout's build folder.
    fn is_project(&self, folder: &Path) -> bool {
        let lasts = |home: &RealPath| !home.ancestors().any(|above| self.is_temporary(above));
        let has = |name| folder.join(name).symlink_metadata().is_ok();
        self.project.as_deref() == Some(folder)
            || self.home.as_ref().is_some_and(lasts) && (has(".git") || has(STATE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The home lasts here, which it cannot in a test of the whole program.
    #[test]
    fn any_project_below_a_lasting_home_is_exposed_but_the_home_itself_is_not() {
        let program = env::current_exe().unwrap();
        let folder = tempfile::tempdir_in(program.parent().unwrap()).unwrap();
        let home = RealPath::new(folder.path());
        let around = Surroundings {
            home: Some(home.clone()),
            project: Some(home.to_path_buf()),
            own_temporary: None,
        };
        for name in [".git", "data", "cloned/.git", "worked-in/.intent-review"] {
            crate::private::create_folder(&home.join(name)).unwrap();
        }
        assert!(around.inspect(&home.join("data")).unwrap().is_some());
        let is_temporary = home.ancestors().any(|above| around.is_temporary(above));
        for project in ["cloned", "worked-in"] {
            let found = around.inspect(&home.join(project).join("data")).err();
            let expected = (!is_temporary).then(|| (home.join(project), Cause::Project));
            assert_eq!(found.map(|it| (it.place, it.cause)), expected);
        }
    }
}
