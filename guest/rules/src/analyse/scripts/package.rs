//! Opens the scripts in a `package.json`.

use super::load::Source;
use super::{Status, quoted};
use crate::analyse::Analysis;
use crate::analyse::programs::Args;
use crate::breach::Entry;
use crate::effects::Word;
use crate::path::{self, glob};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// The subcommands of pnpm, Yarn and Bun that win over a script of the same name.
const BUILT_IN: &[&str] = &[
    "a", "add", "audit", "bin", "cache", "config", "create", "dedupe", "dlx", "exec", "global",
    "help", "i", "import", "info", "init", "install", "licenses", "link", "list", "login",
    "logout", "ls", "outdated", "pack", "patch", "prune", "publish", "rebuild", "remove", "rm",
    "set", "store", "uninstall", "unlink", "up", "update", "upgrade", "version", "why",
    "workspace", "workspaces", "x",
];
const VERSION: &[&str] = &["preversion", "version", "postversion"];
const PUBLISH: &[&str] =
    &["prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    scripts: BTreeMap<String, Value>,
    package_manager: String,
}

struct Package {
    source: Source,
    manifest: Manifest,
}

/// What a command line asks a package manager to run.
enum Request<'w> {
    Script {
        name: &'w str,
        arguments: &'w [Word],
    },
    /// The scripts that go with a subcommand, such as `npm version`.
    Lifecycle(&'static [&'static str]),
}

/// What became of the script that a command line names.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Followed,
    /// The manifest has no script of that name.
    NoSuchScript,
    /// The command line names none, or it could not be opened.
    Unknown,
}

pub fn is_built_in(subcommand: &str) -> bool {
    BUILT_IN.contains(&subcommand)
}

/// Follows the scripts that npm, pnpm, Yarn or Bun would run in the nearest package.
pub fn run(analysis: &mut Analysis, manager: &str, words: &[Word], valued: &[&str]) -> Outcome {
    // npm takes options from anywhere before `--`. The others leave all that follows the script's name to the script.
    let (options, rest) = if manager == "npm" {
        let mut args = Args::parse(words, valued);
        let operands = std::mem::take(&mut args.operands);
        (args, operands)
    } else {
        let (mut options, mut rest) = Args::leading(words, valued);
        let run = rest.first().filter(|first| first.text == "run").cloned();
        if run.is_some() {
            let more;
            (more, rest) = Args::leading(rest.get(1..).unwrap_or_default(), valued);
            options.options.extend(more.options);
        }
        (options, run.into_iter().chain(rest.iter().cloned()).collect())
    };
    let Some(request) = request(manager, &rest).filter(|_| !options.has(&["--help", "-h"])) else {
        return Outcome::Unknown;
    };
    let hooks = !options.has(&["--ignore-scripts"]);
    analysis.child(options.value(&["--prefix", "-C", "--dir", "--cwd"]), |analysis| {
        let Some(package) = Package::nearest(analysis) else { return Outcome::Unknown };
        match request {
            Request::Script { name, .. } if !package.manifest.scripts.contains_key(name) => {
                Outcome::NoSuchScript
            }
            Request::Script { name, arguments } => {
                let hooks = hooks && (manager != "yarn" || package.has_classic_yarn());
                package
                    .run(analysis, name, arguments, hooks)
                    .map_or(Outcome::Unknown, |_| Outcome::Followed)
            }
            Request::Lifecycle(names) => {
                for name in names.iter().filter(|_| hooks && !options.has(&["--dry-run"])) {
                    if package.script(analysis, name, &[]) == Some(Status::Failure) {
                        break;
                    }
                }
                Outcome::Unknown
            }
        }
    })
}

/// Follows `run-s`, `run-p` and `npm-run-all`, whose operands name scripts or match them, as `build:*` does.
pub fn run_all(analysis: &mut Analysis, args: &Args) {
    analysis.effects.opaque = true;
    let Some(package) = Package::nearest(analysis) else { return };
    let tasks = args.operands.iter().take(args.before_dashes.unwrap_or(usize::MAX));
    for task in tasks.filter(|task| task.is_known() && !task.text.contains('{')) {
        let words = task.words();
        let Some((pattern, arguments)) = words.split_first() else { continue };
        let pattern: Vec<&str> = pattern.text.split(':').collect();
        for name in package.manifest.scripts.keys().filter(|name| is_task(&pattern, name)) {
            analysis.record_run(["npm", "run", name].map(Word::new).into());
            if package.run(analysis, name, without_dashes(arguments), true) == Some(Status::Failure)
            {
                return;
            }
        }
    }
}

fn is_task(pattern: &[&str], name: &str) -> bool {
    let parts: Vec<&str> = name.split(':').collect();
    (parts.len() == pattern.len() || (pattern.last() == Some(&"**") && parts.len() > pattern.len()))
        && pattern.iter().zip(parts).all(|(pattern, part)| glob::name_matches(pattern, part))
}

fn request<'w>(manager: &str, words: &'w [Word]) -> Option<Request<'w>> {
    let (first, rest) = words.split_first()?;
    let script = |name, arguments| Some(Request::Script { name, arguments });
    match (manager, first.text.as_str()) {
        (_, "run" | "run-script") => {
            let (name, arguments) = rest.split_first()?;
            script(&name.text, without_dashes(arguments))
        }
        ("npm", "version") if !rest.is_empty() => Some(Request::Lifecycle(VERSION)),
        ("npm", "publish") if rest.is_empty() => Some(Request::Lifecycle(PUBLISH)),
        ("npm" | "pnpm", "t" | "tst") => script("test", rest),
        ("npm", name @ ("test" | "start" | "stop" | "restart")) => script(name, rest),
        ("npm", _)
        | ("bun", "test" | "build")
        | ("pnpm", "deploy" | "setup" | "fetch" | "env" | "server")
        | ("yarn", "check" | "tag" | "node" | "npm") => None,
        (_, name) if BUILT_IN.contains(&name) => None,
        (_, name) => script(name, without_dashes(rest)),
    }
}

fn without_dashes(words: &[Word]) -> &[Word] {
    words.split_first().filter(|(first, _)| first.text == "--").map_or(words, |(_, rest)| rest)
}

impl Package {
    fn nearest(analysis: &mut Analysis) -> Option<Self> {
        let source = analysis.load_nearest(&["package.json"])?;
        Some(Self { manifest: serde_json::from_str(&source.text).ok()?, source })
    }

    /// Yarn 1 runs `pre` and `post` scripts, and later versions do not. Those are pinned in the manifest.
    fn has_classic_yarn(&self) -> bool {
        let version = self.manifest.package_manager.strip_prefix("yarn@");
        version.is_none_or(|version| version.starts_with("1."))
    }

    /// Follows a script, with its `pre` and `post` scripts if `hooks` is set. `None` if it was not opened.
    fn run(
        &self,
        analysis: &mut Analysis,
        name: &str,
        arguments: &[Word],
        hooks: bool,
    ) -> Option<Status> {
        self.manifest.scripts.get(name)?;
        if hooks && self.script(analysis, &format!("pre{name}"), &[]) == Some(Status::Failure) {
            return Some(Status::Failure);
        }
        let status = self.script(analysis, name, arguments)?;
        if hooks && status != Status::Failure {
            self.script(analysis, &format!("post{name}"), &[]);
        }
        Some(status)
    }

    fn script(&self, analysis: &mut Analysis, name: &str, arguments: &[Word]) -> Option<Status> {
        let text = self.manifest.scripts.get(name)?.as_str()?;
        let text = arguments.iter().fold(text.to_owned(), |text, word| text + " " + &quoted(word));
        analysis.open(&self.source.path, Some(Entry::Script(name.to_owned())), |analysis| {
            analysis.change_folder(path::parent(&self.source.path));
            analysis.scope.course.status = analysis.shell_line(&text, &[]);
        })
    }
}
