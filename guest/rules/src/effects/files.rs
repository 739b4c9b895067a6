//! The files that one effect concerns.

use crate::path::{AbsGlob, AbsPath, Casing, Glob, PathSet, RelPath};
use crate::text::UNKNOWN;
use std::rc::Rc;

/// One path, or the files that a glob matches. A name in it may hold [`UNKNOWN`].
#[derive(Clone, Debug)]
pub struct Files {
    pub glob: AbsGlob,
    /// Wildcards and recursion pass over names that start with a dot.
    pub skips_hidden: bool,
    /// Wildcards and recursion pass over what git ignores.
    pub skips_ignored: bool,
    /// The globs that are left out, as the command's options give them.
    pub except: Vec<String>,
    /// The rule at hand is confined to these paths, so all others are left out.
    pub only: Option<Rc<PathSet>>,
}

impl Files {
    /// The path as the call spells it, wildcards included.
    pub fn path(&self) -> AbsPath {
        self.glob.spelled()
    }

    pub fn is_wild(&self) -> bool {
        !self.glob.rest.is_empty()
    }

    pub fn is_known(&self) -> bool {
        !self.glob.base.as_str().contains(UNKNOWN) && !self.glob.rest.as_str().contains(UNKNOWN)
    }

    /// Whether `pattern` takes in `path` when it is expanded as these files are. Both start from the same folder.
    pub fn expands_to(
        &self,
        pattern: &Glob,
        path: &RelPath,
        recursive: bool,
        casing: Casing,
    ) -> bool {
        let hides = |segment: &str, name: &str| {
            self.skips_hidden && name.starts_with('.') && !segment.starts_with('.')
        };
        let fit = pattern
            .fit_by(path, &|segment, name| !hides(segment, name) && casing.matches(segment, name));
        // In `rm -r *` only the wildcard skips hidden names. ripgrep skips them at every level below a named folder.
        let is_hidden = || {
            let below = path.relative_as(&pattern.spelled(), casing);
            below.is_some_and(|below| below.names().any(|name| hides("", name)))
        };
        fit.itself || (fit.parent && recursive && !is_hidden())
    }

    /// Whether an option such as `--exclude`, or the rule at hand, leaves out this path of the project.
    pub fn leaves_out(&self, path: &RelPath) -> bool {
        self.only.as_ref().is_some_and(|only| !only.holds(path, true))
            || self.except.iter().any(|glob| {
                let glob = glob.trim_start_matches("*/").trim_end_matches("/*");
                let fit = Glob::new(&format!("**/{glob}")).fit(path);
                fit.itself || fit.parent
            })
    }
}
