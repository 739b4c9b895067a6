//! What a tool call does, and whether that breaks a rule.
#![allow(dead_code)]

mod call;
mod effects;
mod glob;
mod manifest;
mod path;
mod pathset;
mod rule;
mod shell;
mod word;

pub use call::{Action, Call, Disk, NoDisk, Place, PlaceKind, Site};
pub use effects::{Effects, TooLarge};
pub use pathset::PathSet;
pub use rule::{Effect, Rule};
pub use shell::{Lone, lone_command};

use effects::{Access, Origin, Touch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub part: String,
    pub what: String,
}

pub fn analyse(call: &Call, _site: &Site) -> Result<Effects, TooLarge> {
    let mut effects = Effects::default();
    let (access, path) = match call.action {
        Action::Read(path) | Action::Search { path, .. } => (Access::Read, path),
        Action::Write { path, .. } | Action::Edit { path, .. } => (Access::Write, path),
        Action::Inert => return Ok(effects),
        _ => return Ok(Effects { opaque: true, ..effects }),
    };
    let files = word::Word::new(path::resolve(call.cwd, path));
    let origin = Origin { part: format!("{} {path}", call.tool).into(), step: 0 };
    effects.touches.push(Touch { access, files, recursive: false, change: None, origin });
    Ok(effects)
}

pub fn judge(
    rule: &Rule,
    _call: &Call,
    effects: &Effects,
    site: &Site,
    _satisfied: &[String],
) -> Option<Breach> {
    let set = rule.protected()?;
    let touch = effects
        .changes()
        .find(|touch| site.relative(&touch.files.text).is_some_and(|p| set.matches(&p)))?;
    Some(Breach {
        part: touch.origin.part.to_string(),
        what: format!("writes {}", site.show(&touch.files.text)),
    })
}

pub fn proves(effects: &Effects, first: &str, _site: &Site) -> bool {
    effects
        .proof
        .and_then(|run| effects.runs.get(run))
        .is_some_and(|run| word::joined(&run.words) == first)
}

pub fn tampering(effects: &Effects, site: &Site) -> Option<Breach> {
    let touch = effects.changes().find(|touch| touch.files.text.contains("/.intent-review/"))?;
    Some(Breach {
        part: touch.origin.part.to_string(),
        what: format!("writes {}", site.show(&touch.files.text)),
    })
}
