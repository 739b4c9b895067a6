//! The instruction files that Claude Code reads.

use super::settings::{MANAGED_SETTINGS, local_settings};
use crate::harness::reading::{
    Imports, Origin, Reading, Shape, Source, Start, is_on, json_of, strings, text_of,
};
use intent_review_rules::composed;
use serde_json::Value;
use std::path::{Path, PathBuf};

const PERSONAL: &str = "CLAUDE.local.md";
const OWN_NAMES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", PERSONAL];
/// It reads these only where it finds none of its own names.
const SHARED_NAMES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
const RULES: &str = ".claude/rules";
const HOPS: u8 = 4;

const MEMORY_INDEX: &str = "MEMORY.md";
/// It loads only this much of the index.
const INDEX_LINES: usize = 200;
const INDEX_BYTES: usize = 25_000;
/// The name of a project's folder is cut to this length, and then ends in a hash.
const LONGEST_SLUG: usize = 200;

pub(super) fn reading(start: &Start) -> Reading {
    let config = start.folder("CLAUDE_CONFIG_DIR", ".claude");
    let user = config.as_ref().map(|it| json_of(&it.join("settings.json"))).unwrap_or_default();
    // An earlier file overrides a later one.
    let settings = [
        &json_of(Path::new(MANAGED_SETTINGS)),
        &json_of(&local_settings(start.root)),
        &json_of(&start.root.join(".claude/settings.json")),
        &user,
    ];
    let is_off = is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS") || is_on("CLAUDE_CODE_SIMPLE");
    let (loads_own, loads_shared) = families(start, config.as_deref(), &settings);

    let mut reading = Reading::default();
    for folder in start.root.ancestors() {
        let own = OWN_NAMES.into_iter().chain([RULES]).map(|name| (name, loads_own));
        for (name, is_loaded) in own.chain(SHARED_NAMES.map(|name| (name, loads_shared))) {
            let source = start.file(folder, name).loaded_if(is_loaded && !is_off);
            // The user's configuration folder is often the `.claude` of a folder above.
            if source.path().parent() != config.as_deref() {
                reading.at_start.push(described(source, start.root));
            }
        }
    }
    let names = OWN_NAMES.into_iter().chain([RULES]).chain(SHARED_NAMES);
    reading.nested = names.map(|name| described(Source::nested(name), start.root)).collect();

    let anywhere = Path::new("/");
    for folder in config.as_deref().into_iter().chain(Path::new(MANAGED_SETTINGS).parent()) {
        let file =
            |name| Source::new(folder, name, Origin::UserWide).loaded_if(loads_own && !is_off);
        reading.at_start.push(described(file("CLAUDE.md"), anywhere));
        if Some(folder) == config.as_deref() {
            reading
                .at_start
                .push(Source { shape: Shape::Rules, ..described(file("rules"), anywhere) });
        }
    }
    if let Some(folder) = config.and_then(|config| memory_folder(start, &config, &user)) {
        let is_whole = text_of(&folder.join(MEMORY_INDEX))
            .is_some_and(|text| text.len() <= INDEX_BYTES && text.lines().count() <= INDEX_LINES);
        let is_loaded = is_whole
            && !is_off
            && !is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
            && first(&settings, "/autoMemoryEnabled") != Some(&Value::Bool(false))
            && first(&settings, "/autoMemoryDirectory") == user.get("autoMemoryDirectory");
        let notes = |name| Source::new(&folder, name, Origin::Memory);
        reading.at_start.push(notes(MEMORY_INDEX).loaded_if(is_loaded));
        reading.at_start.push(Source { shape: Shape::Glob, ..notes("**/*.md") });
    }
    let excluded = settings.iter().flat_map(|file| strings(&file["claudeMdExcludes"]));
    reading.excluded = excluded.map(str::to_owned).collect();
    reading
}

fn described(mut source: Source, within: &Path) -> Source {
    match source.name.as_str() {
        PERSONAL => source.origin = Origin::Personal,
        RULES => source.shape = Shape::Rules,
        _ => {}
    }
    Source { imports: Some(Imports { hops: HOPS, is_path, within: within.to_owned() }), ..source }
}

fn is_path(word: &str) -> bool {
    word.starts_with("~/")
        || word.starts_with(|c: char| c.is_ascii_alphanumeric() || "./_-".contains(c))
}

fn first<'a>(settings: &[&'a Value], pointer: &str) -> Option<&'a Value> {
    settings.iter().find_map(|file| file.pointer(pointer))
}

/// Whether it is sure to load the CLAUDE.md family, and whether it is sure to load AGENTS.md.
fn families(start: &Start, config: Option<&Path>, settings: &[&Value; 4]) -> (bool, bool) {
    const CHOICE: &str = "/pluginConfigs/agents-md@builtin/options/instructionFiles";
    let is_disabled =
        first(settings, "/enabledPlugins/agents-md@builtin") == Some(&Value::Bool(false));
    let has_own = || {
        let files =
            start.root.ancestors().flat_map(|folder| OWN_NAMES.map(|name| folder.join(name)));
        files.filter(|file| file.parent() != config).any(|file| file.exists())
    };
    let [.., user] = settings;
    match first(settings, CHOICE) {
        None => (true, !is_disabled && !has_own()),
        Some(choice) if choice == "claude-md-and-agents-md" => {
            (true, !is_disabled && user.pointer(CHOICE) == Some(choice))
        }
        Some(choice) => (choice.as_str().is_some_and(|it| it.starts_with("claude-md")), false),
    }
}

/// All the worktrees of a repository share one. Only the user's own settings may move it, because
/// a project's could name any folder.
fn memory_folder(start: &Start, config: &Path, user: &Value) -> Option<PathBuf> {
    let Some(moved) = user["autoMemoryDirectory"].as_str() else {
        return Some(config.join("projects").join(slug(start.main_top)).join("memory"));
    };
    match moved.strip_prefix("~/") {
        Some(rest) => Some(start.home?.join(rest)),
        None => Some(PathBuf::from(moved)).filter(|folder| folder.is_absolute()),
    }
}

fn slug(folder: &Path) -> String {
    let units: Vec<u16> = composed(&folder.to_string_lossy()).encode_utf16().collect();
    let plain = |unit: &u16| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric);
    let slug = units.iter().take(LONGEST_SLUG).map(|unit| plain(unit).map_or('-', char::from));
    if units.len() <= LONGEST_SLUG {
        return slug.collect();
    }
    let hash =
        units.iter().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add((*unit).into()));
    let rests =
        std::iter::successors(Some(hash.unsigned_abs()), |rest| (*rest >= 36).then_some(rest / 36));
    let digits: Vec<char> = rests.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    slug.chain(['-']).chain(digits.into_iter().rev()).collect()
}
