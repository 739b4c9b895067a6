//! Project scope: hooks in the harness's settings file, and the skill beside it.

use crate::NAME;
use crate::install::Scope;
use crate::install::edit::{Edit, WholeFile};
use crate::install::finding::{Check, Finding};
use crate::install::hooks::{Hook, Hooks, Launch};
use crate::install::machine::Machine;
use crate::install::plugin::{SKILL, SKILL_PATH};
use crate::install::problem::Result;
use crate::install::settings::{Dialect, Settings};
use crate::install::setup::{self, Setup};
use intent_review_words::{phrase, tr};
use std::path::{Path, PathBuf};

/// The SHA-256 of every text that the skill has had. Add to this list, and never remove from it.
const RELEASED_SKILLS: &[&str] = &[
    "1667fe4fa43abd7ff55547337514067a3c0407557639fb090a24a8fafd99e62d",
    "6ec2137b4a8dfca1297d13f7e51b79a20ab72e09e378f6e343765a42bd76ffd2",
    "aab0337a8c6a7558bf3a434fc00ad2b47571cb9f657309eb9868f0e40909cea6",
];

fn plan_skill(machine: &Machine, path: &Path) -> Result<Edit> {
    Edit::plan(machine, path.to_owned(), &WholeFile { text: SKILL, released: RELEASED_SKILLS })
}

/// Adds `hooks` to `file`, and our skill at `skill`, which is absolute or starts in the current
/// folder. Nothing is changed unless both can be added. A skill with the user's own text stays.
pub(crate) fn add(setup: &Setup, hooks: Edit, file: &Path, skill: &Path) -> Result<()> {
    let hooks = hooks.addable()?;
    Settings::require_readable(file)?;
    let planned = plan_skill(setup.machine, &setup.machine.cwd.join(skill))?.addable()?;
    setup.program()?;
    hooks.add(setup, phrase!("the hooks"))?;
    if planned.is_current() && !planned.is_present() {
        let file = skill.display();
        setup.note(&tr!("kept {file}, which differs from ours; delete it to get ours"));
    }
    planned.add(setup, phrase!("the skill"))
}

/// Undoes [`add`], and returns whether there was anything to take out.
pub(crate) fn take_out(setup: &Setup, hooks: Edit, skill: &Path) -> Result<bool> {
    let skill = plan_skill(setup.machine, &setup.machine.cwd.join(skill))?;
    let had_skill = skill.take_out(setup, phrase!("the skill"))?;
    Ok(hooks.take_out(setup, phrase!("the hooks"))? || had_skill)
}

/// Says whether the `hooks` that are in `file` are this version's.
pub(crate) fn examine_hooks(check: Check, hooks: &Edit, file: &Path, fix: String) -> Finding {
    if hooks.is_current() {
        Finding::ok(check, tr!("hooks are in {}", file.display()))
    } else {
        let detail = tr!("the hooks in {} are incomplete or out of date", file.display());
        Finding::problem(check, detail, fix)
    }
}

/// Where and how one harness keeps a project's hooks.
pub(crate) struct Project {
    pub host: &'static str,
    pub file: &'static str,
    pub dialect: Dialect,
    pub table: fn() -> Vec<Hook>,
    /// This must be `Shared` or `SharedInAnyShell`, because the file may be committed.
    pub launch: Launch<'static>,
}

impl Project {
    pub fn settings(&self, root: &Path) -> PathBuf {
        root.join(format!(".{}", self.host)).join(self.file)
    }

    fn hooks(&self, machine: &Machine, root: &Path) -> Result<Edit> {
        let hooks = Hooks {
            host: self.host,
            table: (self.table)(),
            launch: self.launch,
            scope: Scope::Project,
        };
        Edit::plan(machine, self.settings(root), &hooks)
    }

    fn skill(&self) -> PathBuf {
        format!(".{}/{SKILL_PATH}", self.host).into()
    }

    pub fn init(&self, setup: &Setup) -> Result<()> {
        let machine = setup.machine;
        let hooks = self.hooks(machine, &machine.cwd)?;
        add(setup, hooks, &self.settings(&machine.cwd), &self.skill())?;
        if let Some(objection) = self.objection(&machine.cwd) {
            setup.note(&tr!("{objection}. No hook will run until you fix that."));
            setup.is_unreadable.set(true);
        }
        Ok(())
    }

    /// Returns whether there was anything to remove.
    pub fn remove(&self, setup: &Setup) -> Result<bool> {
        take_out(setup, self.hooks(setup.machine, &setup.machine.cwd)?, &self.skill())
    }

    pub fn is_in(&self, machine: &Machine, root: &Path) -> bool {
        self.hooks(machine, root).is_ok_and(|hooks| hooks.is_present())
    }

    /// The current folder, or the nearest one above it, that has our hooks.
    pub fn find<'a>(&self, machine: &'a Machine) -> Option<&'a Path> {
        machine.cwd.ancestors().find(|root| self.is_in(machine, root))
    }

    fn objection(&self, root: &Path) -> Option<String> {
        let file = self.settings(root);
        let objection = self.dialect.objection(&setup::read(&file).ok()??)?;
        Some(tr!("{} cannot read {}: {objection}", self.host, file.display()))
    }

    /// Returns whether the hooks are there.
    pub fn examine(&self, machine: &Machine, findings: &mut Vec<Finding>) -> bool {
        let root = self.find(machine).unwrap_or(&machine.cwd);
        let file = self.settings(root);
        let hooks = match self.hooks(machine, root) {
            Ok(hooks) if hooks.is_present() => hooks,
            Ok(_) => return false,
            Err(problem) => {
                findings.push(Finding::failed(Check::Project, problem));
                return false;
            }
        };
        findings.push(if let Some(objection) = self.objection(root) {
            Finding::problem(Check::Project, objection, phrase!("make the file plain JSON"))
        } else {
            let fix =
                tr!("run `{NAME} init --host {} --scope project` in {}", self.host, root.display());
            examine_hooks(Check::Project, &hooks, &file, fix)
        });
        if setup::read(&file)
            .is_ok_and(|text| text.is_some_and(|text| text.contains("review_gate.py")))
        {
            findings.push(Finding::intent_loop(tr!(
                "take the review_gate.py hooks out of {}",
                file.display()
            )));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::{RELEASED_SKILLS, SKILL};
    use crate::private::digest;

    #[test]
    fn a_later_version_will_recognise_this_versions_skill() {
        let hash = digest(SKILL);
        assert!(RELEASED_SKILLS.contains(&hash.as_str()), "add {hash} to RELEASED_SKILLS");
    }
}
