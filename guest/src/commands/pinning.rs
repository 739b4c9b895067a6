//! Puts a constraint in a layer that outlasts the session.

use super::layered::{Amendment, warned_if};
use super::{Outcome, Run};
use crate::input::config_text::{Section, with_entry};
use crate::input::parse_layer;
use crate::messages::{Change, Completed, Mistake, Refusal};
use crate::state::{Constraint, Owner, Session, Source, Standing};
use serde_json::json;
use std::cell::RefCell;

impl Run<'_> {
    pub(super) fn pin_constraint(&self, id: &str, source: Source) -> Outcome {
        let project = self.view(None)?;
        let standing = project.settings.pin(id).cloned();
        let session = if standing.is_some() { None } else { Some(self.session_with(id)?) };
        session.iter().for_each(|id| self.name_if_in_doubt(&project, id));
        let own = self.view(session.as_deref())?.session.constraint(id).cloned();
        let constraint =
            standing.or(own).ok_or_else(|| Refusal::NoSuchConstraint(id.to_owned()))?;
        let is_in_layer =
            |pin: &Constraint| pin.is_pinned() && pin.source.layer() == source.layer();
        if is_in_layer(&constraint) {
            return Ok(Completed::PinnedAlready(Box::new(constraint)));
        }
        self.require_movable(&constraint, source)?;
        self.require_policies(&Constraint { source, ..constraint.clone() })?;
        let is_in_home = self.is_in_home(source);
        let is_twin = |pin: &&Constraint| {
            is_in_layer(pin) && pin.text == constraint.text && pin.rules == constraint.rules
        };
        let completed = match project.settings.pins().find(is_twin) {
            Some(twin) => Completed::PinnedAlready(Box::new(twin.clone())),
            None => {
                Completed::Changes(vec![Change::Pinned(self.pin(&constraint, None, source)?)])
            }
        };
        if session.is_some() {
            self.update(session.as_deref(), &|world, _| Ok(world.session.take(id)))?;
        }
        Ok(warned_if(is_in_home, completed))
    }

    /// Refuses a standing constraint that cannot leave its layer, or that other projects would lose.
    fn require_movable(&self, constraint: &Constraint, to: Source) -> Outcome<()> {
        match constraint.source {
            Source::MainWorktree => {
                let main = self.load(None)?.origin.layers.kept.shelved.main;
                let root = main.map(|main| main.root).unwrap_or_default();
                Err(Refusal::InMainWorktree { name: constraint.id.clone(), root })
            }
            from if from.is_everywhere() && !to.is_everywhere() => {
                Err(Refusal::WouldNarrow(constraint.id.clone()))
            }
            _ => Ok(()),
        }
    }

    /// Writes the constraint to the layer, under this id or a free one, and returns it as it is there.
    pub(super) fn pin(
        &self,
        constraint: &Constraint,
        id: Option<String>,
        source: Source,
    ) -> Outcome<Constraint> {
        let settings = self.view(None)?.settings;
        // Someone who has pins in the home folder already does start their agent there.
        let has_pins = settings.pins().any(|pin| pin.source == Source::Project);
        if source == Source::Project && !has_pins && self.is_in_home(source) {
            return Err(Refusal::PinInHome);
        }
        let Constraint { text, source_quote, category, prefer, rules, .. } = constraint.clone();
        let new = Constraint { text, source_quote, category, prefer, rules, ..Default::default() };
        let new = RefCell::new(Constraint { source, owner: Owner::Project, ..new });
        if let Some(id) = id.as_ref().filter(|id| settings.pin(id).is_some()) {
            return Err(Refusal::IdTaken(id.clone()));
        }
        // Another command may add to the layer at the same time, so the id is chosen as it is written.
        let named = |mut taken: Vec<Constraint>| {
            if taken.len() >= Session::MAX_CONSTRAINTS {
                return Err(Mistake::TooManyPins { limit: Session::MAX_CONSTRAINTS });
            }
            taken.extend(settings.pins().filter(|pin| pin.source != source).cloned());
            let prefix = match source {
                Source::Local => "l",
                Source::Global => "g",
                _ => "p",
            };
            let id = id.clone().unwrap_or_else(|| Constraint::free_id(prefix, &taken));
            if taken.iter().any(|other| other.id == id) {
                return Err(Mistake::PinIdTaken(id));
            }
            new.borrow_mut().id = id;
            Ok(new.borrow().clone())
        };
        let in_file = &|text: &str| {
            let new = named(parse_layer(source, text)?.pinned)?;
            let entry = [
                ("id", json!(new.id)),
                ("text", json!(new.text)),
                ("source_quote", json!(Some(&new.source_quote).filter(|it| !it.is_empty()))),
                ("category", json!(new.category)),
                ("strength", json!(new.prefer.then_some(new.strength()))),
                ("rules", json!(Some(&new.rules).filter(|rules| !rules.is_empty()))),
            ];
            with_entry(text, Section::Constraint, &entry)
        };
        let in_record = &|record: &mut Standing| {
            let new = named(record.constraints.clone())?;
            record.constraints.push(new);
            Ok(())
        };
        self.amend(source, &Amendment { name: &constraint.id, in_file, in_record })?;
        Ok(new.take())
    }
}
