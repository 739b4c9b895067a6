//! Recognises a change to the files outside the project that hold the user's standing rules.

use crate::effects::{Access, Touch};
use crate::path::{self, AbsGlob, AbsPath, Casing, Glob};
use crate::text::UNKNOWN;
use crate::{PlaceKind, Site};

const FOLDER: &str = "intent-review";

/// The name of each file, and where its folder lies in the home folder unless a variable says otherwise.
const FILES: [(&str, &str); 2] = [("config.toml", ".config"), ("standing.json", ".local/share")];

/// The file that an effect changes, if it is one of them.
pub fn changed_by(touch: &Touch, site: &Site) -> Option<AbsPath> {
    let spelled = touch.files.path();
    site.by_casing(spelled.as_str(), |casing| changed_as(touch, &spelled, site, casing))
}

fn changed_as(touch: &Touch, spelled: &AbsPath, site: &Site, casing: Casing) -> Option<AbsPath> {
    let mut above = std::iter::successors(Some(spelled.clone()), AbsPath::parent).take(2);
    let named = above.find(|folder| casing.same(folder.name(), FOLDER));
    FILES.into_iter().find_map(|(name, usual)| {
        let usual = site.home.map(|home| AbsPath::new(home).resolve(usual).resolve(FOLDER));
        let usual = usual.map(|folder| folder.resolve(name));
        usual.clone().filter(|file| changes(touch, file, site, casing)).or_else(|| {
            let file = named.as_ref()?.resolve(name);
            let is_ours = || {
                usual.is_some_and(|usual| is_same(&usual, &file, site, casing))
                    || is_moved_copy(touch, &file, site, casing)
            };
            (changes(touch, &file, site, casing) && is_ours()).then_some(file)
        })
    })
}

fn changes(touch: &Touch, file: &AbsPath, site: &Site, casing: Casing) -> bool {
    let AbsGlob { base, rest } = touch.files.glob.clone().known_part();
    let (Some(below), Some(folder)) = (file.relative_as(&base, casing), file.parent()) else {
        return false;
    };
    if base.relative_as(&folder, casing).is_some() {
        // A write to the folder itself, as by `cp`, puts a file in it.
        let rest = Glob::new(&rest.as_str().replace(UNKNOWN, "*"));
        return rest.is_empty() || touch.files.expands_to(&rest, &below, touch.recursive, casing);
    }
    touch.access == Access::Remove
        && touch.files.expands_to(&rest, &below, touch.recursive, casing)
        && !touch.files.leaves_out(&below)
        && kind(file, site) != Some(PlaceKind::Missing)
}

/// People keep their settings in a repository, and link to them.
fn is_same(usual: &AbsPath, file: &AbsPath, site: &Site, casing: Casing) -> bool {
    let [usual, real] = [usual, file].map(|path| site.disk.locate(path.as_str()));
    usual.zip(real).is_some_and(|(usual, real)| casing.same(&usual.real, &real.real))
}

/// We are not told where a variable such as `XDG_CONFIG_HOME` has moved the folder. So any folder of that name counts,
/// unless it belongs to a project or is a temp folder.
fn is_moved_copy(touch: &Touch, file: &AbsPath, site: &Site, casing: Casing) -> bool {
    let path = file.as_str();
    let is_at_home = site.home.is_some_and(|home| path::within(home, path).is_some());
    if site.relative(path).is_some() || (site.is_scratch(path) && !is_at_home) {
        return false;
    }
    let is_there = |path: &AbsPath| kind(path, site).is_some_and(|it| it != PlaceKind::Missing);
    let is_in_project = site.disk.locate(path).is_some_and(|place| place.root.is_some())
        || is_there(&file.resolve("../.git"));
    !is_in_project && (casing.same(touch.files.path().as_str(), path) || is_there(file))
}

fn kind(path: &AbsPath, site: &Site) -> Option<PlaceKind> {
    site.disk.locate(path.as_str()).map(|place| place.kind)
}
