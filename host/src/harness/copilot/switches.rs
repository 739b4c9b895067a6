//! Finds the settings that keep Copilot CLI from running our hooks.

use crate::harness::reading::strings;
use crate::install::finding::{Check, Finding};
use crate::install::settings::Settings;
use intent_review_words::{phrase, tr};
use std::path::Path;

/// In the order in which they overrule one another.
const OF_PROJECT: [&str; 2] =
    [".github/copilot/settings.local.json", ".github/copilot/settings.json"];
const OF_USER: [&str; 2] = ["settings.json", "config.json"];

/// `config` is the user's folder, and `root` is the top of the repository.
pub(super) fn disabled(config: &Path, root: &Path) -> Option<Finding> {
    let files = OF_PROJECT.map(|name| root.join(name));
    let mut files = files.into_iter().chain(OF_USER.map(|name| config.join(name)));
    let (is_on, file) = files.find_map(|file| {
        Some((Settings::values(&file).ok()?["disableAllHooks"].as_bool()?, file))
    })?;
    is_on.then(|| {
        Finding::problem(
            Check::Trust,
            tr!("disableAllHooks is set in {}, so no hook runs", file.display()),
            phrase!("take that setting out"),
        )
    })
}

/// A project's hooks are loaded only in a folder that the user trusts.
pub(super) fn untrusted(config: &Path, root: &Path) -> Option<Finding> {
    let trusts = |name: &&str| {
        let values = Settings::values(&config.join(name)).unwrap_or_default();
        strings(&values["trustedFolders"]).any(|folder| root.starts_with(folder))
    };
    (!OF_USER.iter().any(trusts)).then(|| {
        Finding::warning(
            Check::Trust,
            tr!(
                "{} is not among the trusted folders, so `copilot -p` skips its hooks",
                root.display()
            ),
            phrase!(
                "start `copilot` there, and tell it to trust the folder in future sessions too"
            ),
        )
    })
}
