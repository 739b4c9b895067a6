//! Installs the JavaScript in `js/`, which runs the component inside a harness's own process.
//!
//! Such a harness loads whatever it finds in a folder, so there are no settings to edit.

use crate::NAME;
use crate::install::Scope;
use crate::install::finding::{Check, Finding};
use crate::install::machine::{Machine, finish};
use crate::install::plugin::SKILL;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{self, Setup};
use crate::sys::fs::Mode;
use intent_review_words::tr;
use std::fs;
use std::path::{Path, PathBuf};

const COMPONENT: &str = "intent-review.wasm";

/// A file's path in our folder, and its contents.
pub(crate) type Carried = (&'static str, &'static [u8]);

/// The files at these paths in `js/`.
macro_rules! carried {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../js/", $path)))),*]
    };
}
pub(crate) use carried;

const SHARED: &[Carried] = carried![
    "generated/review.js",
    "generated/review.core2.wasm",
    "generated/review.core3.wasm",
    "src/component.js",
    "src/facts.js",
    "src/filesystem.js",
    "src/program.js",
    "src/project.js",
    "src/result.js",
    "src/reviewer.js",
    "src/text.js",
    "src/trouble.js",
];
/// This tells Node that the scripts are modules. Without it, pi would put them all through Babel.
const MANIFEST: Carried = ("package.json", b"{ \"type\": \"module\" }\n");

/// Where one harness wants our files. `folder`, `skill` and `entry` count from its `config` folder.
pub(crate) struct Layout {
    pub host: &'static str,
    pub config: fn(&Machine, Scope) -> PathBuf,
    /// The folder that is ours alone.
    pub folder: &'static str,
    /// What that folder holds for this harness only.
    pub scripts: &'static [Carried],
    /// What earlier releases put in that folder, and this one does not.
    pub retired: &'static [&'static str],
    pub skill: &'static str,
    /// The script that the harness loads.
    pub entry: Carried,
}

impl Layout {
    pub fn init(&self, setup: &Setup, scope: Scope) -> Result<()> {
        // The plugin needs the program for its snapshots, and the user needs it for commands.
        let program = setup.program()?;
        let config = (self.config)(setup.machine, scope);
        setup.step(&tr!("write the plugin and the skill to {}", config.display()), || {
            let component = export(setup.machine, program)?;
            self.files(&config, &component)
                .try_for_each(|(path, bytes)| setup::write(&path, bytes, Mode::ORDINARY))?;
            let retired = self.retired.iter().map(|path| config.join(self.folder).join(path));
            retired.filter(|path| path.is_file()).try_for_each(|path| setup::erase(&path))
        })
    }

    pub fn remove(&self, setup: &Setup, scope: Scope) -> Result<bool> {
        let config = (self.config)(setup.machine, scope);
        let mut ours = vec![self.entry.0, self.skill];
        ours.retain(|path| !Path::new(path).starts_with(self.folder));
        ours.push(self.folder);
        let mut ours: Vec<_> = ours.iter().map(|path| config.join(path)).collect();
        ours.retain(|path| path.exists() && !setup.spares(path));
        for path in &ours {
            setup.step(&tr!("delete {}", path.display()), || {
                setup::erase(path)?;
                // Only an empty folder can be removed, so whatever else is there stays.
                let mut above =
                    path.ancestors().skip(1).take_while(|folder| folder.starts_with(&config));
                above.try_for_each(fs::remove_dir).ok();
                Ok(())
            })?;
        }
        Ok(!ours.is_empty())
    }

    pub fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> Result<bool> {
        let before = findings.len();
        for (scope, check) in [(Scope::User, Check::Plugin), (Scope::Project, Check::Project)] {
            if !self.is_installed(machine, scope) {
                continue;
            }
            let config = (self.config)(machine, scope);
            let component = export(machine, &machine.program)?;
            let is_current = self
                .files(&config, &component)
                .all(|(path, bytes)| fs::read(path).is_ok_and(|found| found == bytes));
            let (place, flag) = (config.display(), scope.flag());
            findings.push(if is_current {
                Finding::ok(check, tr!("installed in {place}"))
            } else {
                Finding::warning(
                    check,
                    tr!("the plugin in {place} is damaged or from another version"),
                    tr!("run `{NAME} init --host {}{flag}`", self.host),
                )
            });
        }
        Ok(findings.len() > before)
    }

    pub fn is_installed(&self, machine: &Machine, scope: Scope) -> bool {
        (self.config)(machine, scope).join(self.entry.0).exists()
    }

    /// The entry script comes last, so that the harness never loads half a plugin.
    fn files<'a>(
        &self,
        config: &Path,
        component: &'a [u8],
    ) -> impl Iterator<Item = (PathBuf, &'a [u8])> {
        let folder = config.join(self.folder);
        let carried = SHARED.iter().chain(self.scripts).map(|&(path, bytes)| (path, bytes));
        let inside = [(COMPONENT, component), MANIFEST].into_iter().chain(carried);
        let outside = [(self.skill, SKILL.as_bytes()), self.entry];
        inside
            .map(move |(path, bytes)| (folder.join(path), bytes))
            .chain(outside.map(|(path, bytes)| (config.join(path), bytes)))
    }
}

/// The component that `program` carries.
fn export(machine: &Machine, program: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().map_err(Problem::file(Verb::Write, &std::env::temp_dir()))?;
    finish(
        machine.command(&program.to_string_lossy(), &["component", "export"])?.arg(scratch.path()),
    )?;
    let file = scratch.path().join(COMPONENT);
    fs::read(&file).map_err(Problem::file(Verb::Read, &file))
}
