//! Holds `plugin/` to its sources: the hook tables, the version number and the skill.

use super::*;
use crate::{claude, codex, gemini};

#[test]
fn the_plugin_folder_is_what_its_sources_give() {
    for (host, files) in [
        ("claude", claude::files(None)),
        ("codex", codex::files(None)),
        ("gemini", gemini::files(None)),
    ] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../plugin").join(host);
        if std::env::var_os("UPDATE_PLUGIN").is_some() {
            fs::remove_dir_all(&folder).ok();
            files.iter().for_each(|(path, text)| put(&folder.join(path), text));
        }
        let found: BTreeMap<_, _> =
            tree(&folder).into_iter().filter_map(|(path, text)| Some((path, text?))).collect();
        let wanted = files.into_iter().map(|(path, text)| (path.into(), text)).collect();
        assert!(
            found == wanted,
            "plugin/{host} is stale: run `UPDATE_PLUGIN=1 ./x cargo test -p intent-review-install plugin_folder`"
        );
    }
}
