//! The report on where each standing constraint and each duty comes from.

use super::{Outcome, Run};
use crate::messages::adoption;
use crate::state::{Constraint, Duty, Source};
use crate::store::{Loaded, peek};
use crate::wit::constraints::{Origin, OriginList};

pub(super) const CONFIG: &str = ".intent-review/config.toml";

impl Run<'_> {
    pub(super) fn origins(&self) -> Outcome<OriginList> {
        let Loaded { world, origin, .. } = self.load(None)?;
        let shelved = &origin.layers.kept.shelved;
        let of = |name: &str, source: Source| Origin {
            name: name.to_owned(),
            layer: source.layer().to_owned(),
            source: match source {
                Source::Project => Some(CONFIG.to_owned()),
                Source::MainWorktree => {
                    shelved.main.as_ref().map(|it| format!("{}/{CONFIG}", it.root))
                }
                Source::Global => Some(shelved.global_path.clone()),
                Source::Local | Source::Adopted | Source::UserWide => None,
            },
            lifted_in: Vec::new(),
        };
        let ids = self.candidates(&world)?;
        let sessions: Vec<_> =
            ids.iter().filter_map(|id| peek(self.folder, id, self.now)).collect();
        let constraint = |pin: &Constraint| {
            let lifted_in = sessions.iter().filter(|it| it.following.has_lifted(pin));
            let origin = of(&pin.id, pin.source);
            Origin {
                source: pin.source_file.clone().or(origin.source),
                lifted_in: lifted_in.map(|session| session.id.clone()).collect(),
                ..origin
            }
        };
        let duty = |duty: &Duty| of(&duty.name, duty.source);
        Ok(OriginList {
            notes: adoption::notes(&world.standing),
            constraints: world.settings.pins().map(constraint).collect(),
            duties: world.settings.duties.iter().map(duty).collect(),
        })
    }
}
