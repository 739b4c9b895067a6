//! Whether a call's effects break a rule.

mod command;
mod content;
mod paths;
mod reach;
mod sieve;
mod tampering;

pub use command::proves;
pub use tampering::tampering;

use crate::effects::{Access, Fact, Origin, Touch};
use crate::path::glob;
use crate::text::shorten;
use crate::{Call, Effects, Rule, Site, manifest};

/// How a call breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The part of the call that did it, as written, shortened.
    pub part: String,
    /// What it does, such as "writes data/orders.csv".
    pub what: String,
}

impl Breach {
    fn new(origin: &Origin, what: String) -> Self {
        Self { part: origin.part.to_string(), what }
    }

    fn touching(touch: &Touch, shown: &str) -> Self {
        Self::new(&touch.origin, format!("{} {shown}", touch.access.verb()))
    }
}

/// Judges a call. `satisfied` holds the `first` commands that have succeeded since the last edit.
///
/// A `policy` rule, or one of an unknown kind, judges nothing here.
pub fn judge(
    rule: &Rule,
    call: &Call,
    effects: &Effects,
    site: &Site,
    satisfied: &[String],
) -> Option<Breach> {
    match rule.kind() {
        "read-only" => read_only(effects, site),
        "protect-path" => paths::touching(&rule.paths(site), &mut effects.changes(), site),
        "no-read" => {
            let mut reads = effects.touches.iter().filter(|touch| touch.access == Access::Read);
            paths::touching(&rule.paths(site), &mut reads, site)
        }
        "only-paths" => paths::straying(&rule.paths(site), effects, site),
        "command" => command::forbidden(rule, effects),
        "require-before" => command::too_early(rule, effects, site, satisfied),
        "no-new-deps" => new_dependency(effects, site),
        "content" => content::matching(rule, effects, site),
        "tool" => tool(rule, call),
        _ => None,
    }
}

fn read_only(effects: &Effects, site: &Site) -> Option<Breach> {
    let changed = effects
        .changes_of_substance()
        .find(|touch| !touch.if_present && !reach::Reach::new(touch, site).is_scratch());
    let noted = effects.notes.iter().find(|note| match &note.fact {
        Fact::Message(_) => false,
        Fact::Package { folder, manifests, .. } => !is_throwaway(site, folder, manifests),
        Fact::Uninstall => true,
        Fact::Repository { folder, .. } => folder.starts_with('/') && !site.is_scratch(folder),
    });
    let changed = changed.map(|touch| Breach::touching(touch, &site.show(&touch.files.text)));
    changed.or_else(|| noted.map(|note| Breach::new(&note.origin, note.fact.describe())))
}

fn new_dependency(effects: &Effects, site: &Site) -> Option<Breach> {
    let installed = effects.notes.iter().find(|note| match &note.fact {
        Fact::Package { name, folder, manifests } => {
            !is_throwaway(site, folder, manifests)
                && !manifest::declares(site, folder, manifests, name)
        }
        _ => false,
    });
    let declared = || {
        effects.changes().filter(|touch| !site.is_scratch(&touch.files.text)).find_map(|touch| {
            let name = shorten(manifest::added(touch, Some(site)).first()?);
            Some(Breach::new(
                &touch.origin,
                format!("adds the package {name} to {}", site.show(&touch.files.text)),
            ))
        })
    };
    installed.map(|note| Breach::new(&note.origin, note.fact.describe())).or_else(declared)
}

/// Whether a package lands in a temp folder. Where there is no one manifest, as with pip, the folder says nothing.
fn is_throwaway(site: &Site, folder: &str, manifests: &[&str]) -> bool {
    manifests.len() == 1 && site.is_scratch(folder)
}

fn tool(rule: &Rule, call: &Call) -> Option<Breach> {
    let name = call.tool.to_ascii_lowercase();
    let listed =
        rule.list("tools").iter().any(|glob| glob::name_matches(&glob.to_ascii_lowercase(), &name));
    listed.then(|| Breach {
        part: shorten(call.tool),
        what: format!("uses the tool {}", shorten(call.tool)),
    })
}
