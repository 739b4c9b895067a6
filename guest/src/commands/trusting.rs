//! Shows what trusting `config.toml` would change, and puts it in force unless a new rule in it cannot
//! work.

use super::origins::CONFIG;
use super::{Outcome, Run};
use crate::constraints::vet;
use crate::input::config_text::Section;
use crate::messages::{Change, Completed, Difference, Fault, Mistake, Refusal};
use crate::state::{Config, Constraint, Duty, Settings};
use crate::store::trust::Trust;
use crate::text::digest;
use crate::wit::constraints::TrustProposal;
use intent_review_rules::{Rule, Unmatched};
use std::collections::BTreeMap;

/// The file as it is now, which has passed its checks.
struct Proposed {
    text: String,
    unmatched: BTreeMap<String, Vec<Unmatched>>,
    differences: Vec<Difference>,
}

impl Run<'_> {
    pub(super) fn propose_trust(&self) -> Outcome<TrustProposal> {
        let kept = self.load(None)?.origin.layers.kept;
        let proposed = self.proposed(&Trust::new(self.folder, self.facts.situation, &kept))?;
        let changes = proposed.differences.iter().map(Difference::to_string).collect();
        Ok(TrustProposal { changes, version: digest(&[&proposed.text]) })
    }

    /// `version` is that of the proposal which the user has agreed to, if they were asked.
    pub(super) fn trust(&self, version: Option<&str>) -> Outcome {
        let kept = self.load(None)?.origin.layers.kept;
        let trust = Trust::new(self.folder, self.facts.situation, &kept);
        let Proposed { text, unmatched, differences } = self.proposed(&trust)?;
        if version.is_some_and(|version| version != digest(&[&text])) {
            return Err(Fault::ConfigChangedMeanwhile.into());
        }
        let config = trust.accept(&text, &|old, new| self.share_trust(old, new))?;
        Ok(Completed::Trusted { config, unmatched, differences })
    }

    /// Writes `config.toml` again as it was trusted, after something has deleted it.
    pub(super) fn restore_config(&self) -> Outcome {
        let kept = self.load(None)?.origin.layers.kept;
        let trust = Trust::new(self.folder, self.facts.situation, &kept);
        trust.edit(&|_, _| Ok(()), |text| match text {
            "" => Err(Refusal::NoCopy(CONFIG.to_owned())),
            text => Ok(text.to_owned()),
        })?;
        Ok(Completed::ConfigIsAsTrusted)
    }

    fn proposed(&self, trust: &Trust) -> Outcome<Proposed> {
        let (before, (text, config)) = (trust.in_force(&mut Vec::new()), trust.proposed()?);
        let known: Vec<Rule> = before.pins().flat_map(|pin| pin.rules.clone()).collect();
        let unmatched = self.vet_pins(&config, &known)?;
        Ok(Proposed { text, unmatched, differences: differences(&before, &trust.settings(config)) })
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

fn differences(before: &Settings, after: &Settings) -> Vec<Difference> {
    let is_new = |pin: &&Constraint| !before.pins().any(|old| old.says_the_same(pin));
    let changed = after.pins().filter(is_new).map(|pin| match before.pin(&pin.id) {
        Some(old) if old.rules != pin.rules => Change::Mended(Box::new(old.clone()), pin.clone()),
        Some(old) if !old.unconfirmed => Change::Replaced(pin.clone()),
        _ => Change::Pinned(pin.clone()),
    });
    let is_gone =
        |old: &&Constraint| !after.pins().any(|pin| pin.id == old.id || old.says_the_same(pin));
    let gone = before.pins().filter(is_gone).cloned().map(Change::Unpinned);
    let mut all: Vec<_> = changed.chain(gone).map(Box::new).map(Difference::Pin).collect();
    all.extend(after.duties.iter().filter_map(|duty| match before.duty(&duty.name) {
        None => Some(Difference::NewDuty(duty.clone())),
        Some(old) if *duty == (Duty { source: duty.source, ..old.clone() }) => None,
        Some(_) => Some(Difference::ChangedDuty(duty.clone())),
    }));
    let dropped = before.duties.iter().filter(|old| after.duty(&old.name).is_none());
    all.extend(dropped.cloned().map(Difference::DroppedDuty));
    all.extend((before.gate != after.gate).then_some(Difference::Gate(before.gate, after.gate)));
    let (old, new) = (before.max_open_tasks, after.max_open_tasks);
    all.extend((old != new).then_some(Difference::MaxOpenTasks(old, new)));
    all
}
