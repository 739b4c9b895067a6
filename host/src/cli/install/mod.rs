//! `init`, `update` and `remove`.

pub(super) mod doctor;
mod purge;
mod storage;
#[cfg(test)]
mod tests;

use crate::NAME;
use crate::harness::{Harness, Host, all};
use crate::install::finding::Level;
use crate::install::machine::Machine;
use crate::install::problem::{Problem, Result};
use crate::install::setup::{Console, Setup};
use crate::install::{Scope, program};
use crate::terminal::line;
use clap::{Args, ValueEnum};
use intent_review_words::{phrase, tr};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

#[derive(Args, Debug)]
struct Target {
    /// The harness. You can repeat this option [default: every harness that is found]
    #[arg(long)]
    host: Vec<Host>,
    /// Whether this applies to all your projects, or only to the one in the current folder
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// Show the steps without taking them
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Answer {
    Yes,
    No,
}

/// Install intent-review into a harness (a coding agent such as Claude Code)
#[derive(Args, Debug)]
pub struct InitArgs {
    #[command(flatten)]
    target: Target,
    /// Whether to add the policy that lets Gemini CLI submit reviews without asking you [default: ask]
    #[arg(long, value_name = "ANSWER")]
    gemini_policy: Option<Answer>,
}

/// Make the installed hooks run this version of the program
#[derive(Args, Debug)]
pub struct UpdateArgs {
    #[command(flatten)]
    target: Target,
}

/// Uninstall intent-review from a harness, and keep your constraints unless you add --purge
#[derive(Args, Debug)]
pub struct RemoveArgs {
    #[command(flatten)]
    target: Target,
    /// Uninstall from every harness, and also delete everything that intent-review has stored. Your config.toml files stay
    #[arg(long, conflicts_with = "host")]
    purge: bool,
    /// Purge without asking, even files of yours that may exist nowhere else
    #[arg(long, short, requires = "purge")]
    yes: bool,
}

/// Runs `init`, and prints its steps and errors.
pub fn init(args: &InitArgs) -> ExitCode {
    conclude(|machine| args.run(machine, &Terminal).inspect(|()| warn_of_storage()))
}

/// Runs `update`, and prints its steps and errors.
pub fn update(args: &UpdateArgs) -> ExitCode {
    conclude(|machine| args.run(machine, &Terminal))
}

/// Runs `remove`, and prints its steps and errors.
pub fn remove(args: &RemoveArgs) -> ExitCode {
    conclude(|machine| args.run(machine, &Terminal))
}

/// The program has just been put into the data directory, so a fault there should not wait for `doctor`.
fn warn_of_storage() {
    let found = super::context::data_dir().ok().and_then(|data| storage::examine_data(&data));
    doctor::print(found.filter(|finding| finding.level == Level::Problem).as_slice());
}

pub(crate) type Outcome = Result<(), Vec<Problem>>;

pub(crate) fn conclude(command: impl FnOnce(&Machine) -> Outcome) -> ExitCode {
    let outcome =
        Machine::current().map_err(|problem| vec![problem]).and_then(|machine| command(&machine));
    let Err(problems) = outcome else { return ExitCode::SUCCESS };
    for problem in problems {
        writeln!(io::stderr(), "{problem}").ok();
    }
    ExitCode::FAILURE
}

impl InitArgs {
    pub(crate) fn run(&self, machine: &Machine, console: &dyn Console) -> Outcome {
        let Target { scope, dry_run, .. } = self.target;
        let setup = Setup::new(
            machine,
            console,
            dry_run,
            self.gemini_policy.map(|answer| answer == Answer::Yes),
        );
        let harnesses =
            self.target.harnesses(|harness| machine.on_path(harness.name()).next().is_some());
        if harnesses.is_empty() {
            let names: Vec<_> = all().map(Harness::name).collect();
            let cause = tr!("none of {} is on PATH", names.join(", "));
            let hint = phrase!(
                "install one or add it to PATH; `--scope project --host NAME` works without it"
            );
            return Err(vec![Problem::new(phrase!("no harness was found"), cause, hint)]);
        }
        for_each(&setup, &harnesses, scope, |harness| harness.installer().init(&setup, scope))?;
        let next = match setup.is_unreadable.get() {
            true => phrase!("Not working yet: fix the file named above, then start a new session"),
            false => phrase!("Installed. Start a new session"),
        };
        finish(&setup, &tr!("{next}; `{NAME} doctor` shows whether the hooks fire."));
        if let Some(advice) = program::path_advice(machine) {
            console.say(&tr!("To type `{NAME}` in a terminal, {advice}"));
        }
        Ok(())
    }
}

impl UpdateArgs {
    pub(crate) fn run(&self, machine: &Machine, console: &dyn Console) -> Outcome {
        if self.target.scope == Scope::Project {
            let cause = phrase!("a project's hooks run whichever version each user has installed");
            let hint = tr!(
                "run `{NAME} update` for the program, or `{NAME} init --scope project` for the project's files"
            );
            return Err(vec![Problem::new(phrase!("`update` is for user scope"), cause, hint)]);
        }
        refuse_in_agent(machine, "update")?;
        let harnesses =
            self.target.harnesses(|harness| harness.installer().has_user_scope(machine));
        if let Some(absent) =
            harnesses.iter().find(|harness| !harness.installer().has_user_scope(machine))
        {
            let hint = tr!("run `{NAME} init --host {}`", absent.name());
            return Err(vec![Problem::new(
                tr!("cannot update {}", absent.title()),
                phrase!("it has no user-scope installation"),
                hint,
            )]);
        }
        let setup = Setup::new(machine, console, self.target.dry_run, None);
        console.say(&format!("{NAME} {}", crate::VERSION));
        setup.program().map_err(|problem| vec![problem])?;
        for_each(&setup, &harnesses, Scope::User, |harness| harness.installer().update(&setup))?;
        let done = phrase!(
            "Updated, and earlier versions are kept. Restart your agents: until then, a live \
             session may run the earlier version, which does not check what is new in this one."
        );
        finish(&setup, done);
        Ok(())
    }
}

impl RemoveArgs {
    /// Takes the hooks out, and returns whether there were any.
    fn uninstall(&self, setup: &Setup) -> Result<bool, Vec<Problem>> {
        let (machine, scope) = (setup.machine, self.target.scope);
        let is_on_path = |harness: &dyn Harness| machine.on_path(harness.name()).next().is_some();
        let harnesses = self.target.harnesses(|harness| {
            scope == Scope::Project
                || harness.installer().has_user_scope(machine)
                || is_on_path(harness)
        });
        let mut removed = false;
        for_each(setup, &harnesses, scope, |harness| {
            match harness.installer().remove(setup, scope) {
                Ok(true) => removed = true,
                Ok(false) => setup.console.say(phrase!("  nothing to remove")),
                // Someone who has uninstalled the harness itself must still be able to purge.
                Err(_) if self.purge && scope == Scope::User && !is_on_path(harness) => {
                    let name = harness.name();
                    setup.note(&tr!(
                        "`{name}` is not on PATH. If you still use it, uninstall our plugin there yourself"
                    ));
                }
                Err(problem) => return Err(problem),
            }
            Ok(())
        })?;
        Ok(removed)
    }

    pub(crate) fn run(&self, machine: &Machine, console: &dyn Console) -> Outcome {
        if self.purge {
            return purge::run(self, machine, console);
        }
        let Target { scope, dry_run, .. } = self.target;
        let setup = Setup::new(machine, console, dry_run, None);
        if self.uninstall(&setup)? {
            let running = match scope {
                Scope::User => phrase!(
                    "Sessions that are running go on without it (Codex from its next turn, and OpenCode, Copilot CLI and pi after a restart)"
                ),
                Scope::Project => {
                    phrase!("A session that is running may keep the hooks until you restart it")
                }
            };
            let flags = scope.flag();
            finish(&setup, &tr!("Removed. {running}."));
            if !dry_run {
                console.say(&tr!(
                    "Your constraints and stored messages are kept. `{NAME} remove{flags} --purge` deletes those too."
                ));
            }
        } else if scope == Scope::User {
            console.say(phrase!(
                "Nothing is installed for this user. For a project's hooks, add `--scope project`."
            ));
        } else {
            console.say(phrase!(
                "Nothing is installed in this folder. Run this in the one where you ran `init`."
            ));
        }
        Ok(())
    }
}

fn refuse_in_agent(machine: &Machine, command: &str) -> Outcome {
    let Some(agent) = all().find(|harness| machine.var(harness.agent_variable()).is_some()) else {
        return Ok(());
    };
    Err(vec![Problem::new(
        tr!("`{command}` does not run inside an agent"),
        tr!("{} is set, so this is {}'s shell", agent.agent_variable(), agent.title()),
        phrase!("run it in a terminal of your own"),
    )])
}

impl Target {
    /// The harnesses that `--host` names. If it names none, `by_default` picks them.
    fn harnesses(&self, by_default: impl Fn(&dyn Harness) -> bool) -> Vec<&'static dyn Harness> {
        let chosen = |host: &&Host| {
            if self.host.is_empty() { by_default(host.harness()) } else { self.host.contains(host) }
        };
        Host::ALL.iter().filter(chosen).map(|host| host.harness()).collect()
    }
}

/// Runs `action` for each harness, and carries on with the others if one fails.
fn for_each(
    setup: &Setup,
    harnesses: &[&dyn Harness],
    scope: Scope,
    mut action: impl FnMut(&dyn Harness) -> Result<()>,
) -> Outcome {
    let mut problems = Vec::new();
    for harness in harnesses {
        setup.console.say(&match scope {
            Scope::User => tr!("{}, user scope", harness.title()),
            Scope::Project => tr!("{}, project scope", harness.title()),
        });
        if let Err(problem) = action(*harness) {
            setup.console.say(phrase!("  failed; see below"));
            problems.push(problem);
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

fn finish(setup: &Setup, summary: &str) {
    setup.console.say(if setup.dry_run {
        phrase!("Dry run: nothing was changed.")
    } else {
        summary
    });
}

pub(crate) struct Terminal;

impl Console for Terminal {
    fn say(&self, text: &str) {
        // A closed pipe is no reason to stop halfway.
        writeln!(io::stdout(), "{}", line(text)).ok();
    }

    fn ask(&self, question: &str) -> Option<bool> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return None;
        }
        write!(io::stderr(), "{question} [y/N] ").ok()?;
        let answer = io::stdin().lines().next()?.ok()?;
        Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }
}
