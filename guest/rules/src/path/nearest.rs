//! Finds the patterns of a new rule that match nothing, and the names that they were probably meant to be.

use super::written::absolute;
use super::{AbsPath, Entry, Pattern, RelPath, composed, name, project_relative};
use crate::{PlaceKind, Site};

/// How many levels of folders are searched.
const SEARCH_DEPTH: u32 = 8;
/// Below this likeness, where 1 means the same, a name is more likely to mislead than to help.
const LEAST_LIKENESS: f64 = 0.7;

/// A pattern that matches nothing on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmatched {
    pub written: String,
    pub nearest: Option<String>,
}

impl Unmatched {
    /// `None` if the pattern matches something, or if the disk does not answer.
    pub(crate) fn find(written: &str, site: &Site) -> Option<Self> {
        let own = project_relative(written, site);
        let outside = absolute(&own, site.home).map(|path| Pattern::new(&path));
        let is_in_home = own.starts_with(['~', '$']);
        let disk = AbsPath::new("/");
        let matches_nothing = (is_in_home
            || is_unmatched(&Pattern::new(&own), &site.root_path(), site))
            && outside.as_ref().map_or(!is_in_home, |pattern| is_unmatched(pattern, &disk, site));
        let nearest = || match outside.filter(|_| is_in_home) {
            Some(pattern) => {
                let (path, typed_folder) = (pattern.glob.spelled(), super::parent(&own));
                let names = site.disk.list(disk.join(&path.parent()).as_str(), 1)?;
                Some(super::join(typed_folder, nearest(path.name(), &names)?))
            }
            None => {
                // A large project is too much to list to any depth.
                let list = |depth| site.disk.list(site.root, depth);
                let names = list(SEARCH_DEPTH).or_else(|| list(3))?;
                Some(nearest(&own, &names)?.to_owned())
            }
        };
        matches_nothing.then(|| Self { written: written.to_owned(), nearest: nearest() })
    }
}

fn is_unmatched(pattern: &Pattern, root: &AbsPath, site: &Site) -> bool {
    let (base, rest) = pattern.glob.split();
    let missing = |path: &RelPath| {
        site.disk.locate(root.join(path).as_str()).map(|place| place.kind == PlaceKind::Missing)
    };
    if pattern.negated || rest.is_empty() {
        return !pattern.negated && missing(&base) == Some(true);
    }
    if pattern.as_path().is_some_and(|path| missing(&path) == Some(false)) {
        return false;
    }
    site.disk.list(root.join(&base).as_str(), SEARCH_DEPTH).is_some_and(|names| {
        let matched = |casing| {
            let pattern = Pattern { casing, ..pattern.clone() };
            let mut entries = names.iter().map(|name| Entry::listed(&base, name));
            entries.find(|entry| pattern.matches(&entry.path, entry.is_folder))
        };
        site.by_casing(root.join(&base).as_str(), matched).is_none()
    })
}

/// The listed path that is most like `written`, once case, backslashes and the marks of a mention are set aside.
fn nearest<'n>(written: &str, listed: &'n [String]) -> Option<&'n str> {
    let plain = |path: &str| {
        let path = composed(path).to_lowercase().replace('\\', "/");
        path.trim_start_matches("./").trim_matches(['@', '/', '`', '"', '\'', '*']).to_owned()
    };
    let wanted = plain(written);
    let likeness = |candidate: &str| {
        let candidate = plain(candidate);
        // Comparing costs the product of the two lengths, so names that cannot be close are left out.
        let alike = |one: &str, other: &str| match one.len().abs_diff(other.len()) * 3 > one.len() {
            true => 0.0,
            false => strsim::normalized_damerau_levenshtein(one, other),
        };
        let by_name = match wanted.contains('/') {
            true if name(&wanted) == name(&candidate) => LEAST_LIKENESS,
            true => 0.0,
            false => 0.95 * alike(&wanted, name(&candidate)),
        };
        alike(&wanted, &candidate).max(by_name)
    };
    let scored = listed.iter().map(|candidate| (likeness(candidate), candidate));
    let (best, candidate) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (best >= LEAST_LIKENESS).then_some(candidate)
}
