//! Puts `config.toml` in force, unless a new rule in it cannot work.

use super::{Outcome, Run};
use crate::constraints::vet;
use crate::input::config_text::Section;
use crate::messages::{Completed, Fault, Mistake};
use crate::state::Config;
use crate::store::trust;
use intent_review_rules::{Rule, Unmatched};
use std::collections::BTreeMap;

impl Run<'_> {
    pub(super) fn trust(&self) -> Outcome {
        let in_force = trust::in_force(self.folder, self.facts.situation, &mut Vec::new());
        let known: Vec<Rule> = in_force.pins().flat_map(|pin| pin.rules.clone()).collect();
        let vet = |config: &Config| self.vet_pins(config, &known);
        let (config, unmatched) = trust::accept(self.folder, self.facts.situation, vet)?;
        Ok(Completed::Trusted(config, unmatched))
    }

    fn vet_pins(
        &self,
        config: &Config,
        known: &[Rule],
    ) -> Outcome<BTreeMap<String, Vec<Unmatched>>> {
        let home = self.home_for(&config.pinned);
        let site = &self.facts.site(home.as_deref(), &[]);
        let (known, mut unmatched) = (vet::relative_to(known, site), BTreeMap::new());
        for (pin, number) in config.pinned.iter().zip(1..) {
            let paths =
                vet::settle(&mut pin.clone(), &known, site, self.facts).map_err(|cause| {
                    let section = Section::Constraint.name();
                    Fault::ConfigIsWrong(Mistake::InEntry {
                        section,
                        number,
                        cause: Box::new(cause),
                    })
                })?;
            unmatched.insert(pin.id.clone(), paths);
        }
        self.settled()?;
        Ok(unmatched)
    }
}
