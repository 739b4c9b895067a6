//! `remove --purge`, which also deletes everything that we have stored.
//!
//! It first says what cannot be brought back, and asks. Then it takes the hooks out, so that none
//! starts afresh, and deletes the data directory last, because that lists the projects.

mod data;
mod losses;
mod project;

use super::{Outcome, RemoveArgs, finish};
use crate::index::Index;
use crate::install::machine::Machine;
use crate::install::problem::{Problem, Result, Verb};
use crate::install::setup::{Console, Setup};
use crate::install::{Scope, edit};
use crate::path::RealPath;
use crate::{DataDir, NAME, harness, roots};
use intent_review_words::{phrase, tr};
use losses::Losses;
use std::cell::Cell;
use std::path::Path;

pub(super) fn run(args: &RemoveArgs, machine: &Machine, console: &dyn Console) -> Outcome {
    super::refuse_in_agent(machine, "remove --purge")?;
    let data = DataDir::from_env()
        .map_err(|error| vec![Problem::file(Verb::Use, &machine.data)(error)])?;
    let (scope, dry_run) = (args.target.scope, args.target.dry_run);
    let projects = projects(machine, &data, scope);
    let losses = Losses::of(&data, &projects, scope);
    losses.tell(console);
    if !args.yes && !dry_run {
        get_consent(console, &losses).map_err(|problem| vec![problem])?;
    }

    let setup = Setup::new(machine, console, dry_run, None);
    args.uninstall(&setup)?;
    let mut problems = Vec::new();
    let mut changed = setup.has_changed.get();
    let mut section = |title: String, cwd: &Path, work: &dyn Fn(&mut Setup) -> Result<()>| {
        let (machine, console) = (machine.at(cwd), Section::new(console, title));
        let mut setup = Setup::new(&machine, &console, dry_run, None);
        let outcome = work(&mut setup);
        changed |= setup.has_changed.get();
        let is_done = outcome.is_ok() && problems.is_empty();
        problems.extend(outcome.err());
        is_done
    };
    let mut is_clear = true;
    for harness in harness::all() {
        let title = tr!("Left in {}", harness.title());
        is_clear = section(title, &machine.cwd, &|setup| {
            harness.installer().purge(setup, scope, &projects)
        });
    }
    for root in &projects {
        let title = tr!("Project {}", root.display());
        is_clear = section(title, root, &|setup| project::purge(setup, &data, root, scope));
    }
    // After a failure, a second try needs the list of projects and the receipts.
    if scope == Scope::User && is_clear {
        section(phrase!("Your own folders").into(), &machine.cwd, &|setup| {
            data::purge(setup, &data)
        });
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    finish(
        &setup,
        &match (changed, scope) {
            (false, _) => phrase!("There was nothing to remove.").into(),
            (true, Scope::User) => tr!(
                "Purged. If you put {NAME} on your PATH, take that line out of your shell's profile."
            ),
            (true, Scope::Project) => tr!(
                "Purged this project. Copies of its files stay in {} until they expire, or until you run `{NAME} remove --purge`.",
                machine.data.display()
            ),
        },
    );
    Ok(())
}

/// The current project and, at user scope, each that a session or `init` is known to have run in.
fn projects(machine: &Machine, data: &DataDir, scope: Scope) -> Vec<RealPath> {
    let mut found = vec![roots::around(&machine.cwd), RealPath::new(&machine.cwd)];
    if scope == Scope::User {
        found.extend(Index::of(data).projects());
        let edited = edit::edited_files(machine);
        let is_for_settings =
            |folder: &&Path| harness::all().any(|it| folder.ends_with(format!(".{}", it.name())));
        let folders = edited.iter().filter_map(|file| file.parent()).filter(is_for_settings);
        found.extend(folders.filter_map(Path::parent).map(RealPath::new));
        for installer in harness::all().map(|harness| harness.installer()) {
            let projects = edited.iter().filter_map(|file| installer.project_of(file));
            found.extend(projects.map(RealPath::new));
        }
    }
    found.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    found.dedup();
    found.retain(|root| root.is_dir());
    found
}

/// A script has said what it wants with `--purge`, but has not been told about files of the user's own.
fn get_consent(console: &dyn Console, losses: &Losses) -> Result<()> {
    let refusal = |cause, hint| Err(Problem::new(phrase!("nothing was removed"), cause, hint));
    match losses.are_any().then(|| console.ask(phrase!("Delete all of this?"))).flatten() {
        Some(false) => refusal(
            phrase!("you did not agree"),
            tr!("`{NAME} remove` uninstalls and keeps your data"),
        ),
        None if losses.has_only_copies() => refusal(
            phrase!("the files listed above may exist nowhere else"),
            phrase!("copy those that you want, then run this again with --yes").into(),
        ),
        Some(true) | None => Ok(()),
    }
}

/// Prints its title before the first line, and so stays silent if there is nothing to say.
struct Section<'a> {
    console: &'a dyn Console,
    title: Cell<Option<String>>,
}

impl<'a> Section<'a> {
    fn new(console: &'a dyn Console, title: String) -> Self {
        Self { console, title: Cell::new(Some(title)) }
    }
}

impl Console for Section<'_> {
    fn say(&self, line: &str) {
        self.title.take().inspect(|title| self.console.say(title));
        self.console.say(line);
    }

    fn ask(&self, question: &str) -> Option<bool> {
        self.console.ask(question)
    }
}
