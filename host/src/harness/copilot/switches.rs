//! Finds the settings that keep Copilot CLI from running our hooks.

use crate::harness::reading::strings;
use crate::install::finding::{Check, Finding};
use crate::install::settings::Settings;
use intent_review_words::{phrase, tr};
use std::path::{Path, PathBuf};

/// In the order in which they overrule one another.
const OF_PROJECT: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
];
const OF_USER: [&str; 2] = ["settings.json", "config.json"];

/// `config` is the user's folder, and `root` is the top of the repository.
pub(super) fn disabled(config: &Path, root: &Path) -> Option<Finding> {
    let setting =
        |file: PathBuf| Some((Settings::values(&file).ok()?["disableAllHooks"].as_bool()?, file));
    let fix = phrase!("take that setting out");
    if let Some((is_on, file)) = OF_PROJECT.iter().find_map(|name| setting(root.join(name))) {
        let detail = tr!("disableAllHooks is set in {}, so no hook runs", file.display());
        return is_on.then(|| Finding::problem(Check::Trust, detail, fix));
    }
    // Copilot CLI's help says that the user's setting counts too, but version 1.0.102 ignores it when headless.
    let (is_on, file) = OF_USER.iter().find_map(|name| setting(config.join(name)))?;
    let detail =
        tr!("disableAllHooks is set in {}, which may keep hooks from running", file.display());
    is_on.then(|| Finding::warning(Check::Trust, detail, fix))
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
