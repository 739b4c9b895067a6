//! Whether pi loads what a project has in `.pi/`.

use crate::harness::reading::json_of;
use std::path::Path;

/// The nearest saved decision counts, and without one the user's setting does. `user` is the user's
/// folder, and `project` must be free of symlinks.
pub(super) fn is_trusted(user: &Path, project: &Path) -> bool {
    let saved = json_of(&user.join("trust.json"));
    let nearest = project.ancestors().find_map(|folder| saved.get(folder.to_str()?)?.as_bool());
    nearest
        .unwrap_or_else(|| json_of(&user.join("settings.json"))["defaultProjectTrust"] == "always")
}
