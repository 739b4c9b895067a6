//! The user's own change to a constraint's words or rules.

use super::constraints::given_rules;
use super::layered::Amendment;
use super::{Outcome, Run};
use crate::constraints::policies;
use crate::input::config_text::{Section, with_values};
use crate::input::sized;
use crate::messages::{Change, Logged, Refusal};
use crate::state::{Constraint, Standing, Undo, World};
use crate::wit::constraints::ConstraintEdit;
use intent_review_rules::Unmatched;
use serde_json::json;

impl Run<'_> {
    pub(super) fn edit_constraint(&self, edit: &ConstraintEdit) -> Outcome {
        let settings = self.view(None)?.settings;
        if let Some(pin) = settings.pin(&edit.id) {
            return self.edit_pin(pin, settings.stored_name(&edit.id), edit);
        }
        let session = self.session_with(&edit.id)?;
        self.update(Some(&session), &|World { session, .. }, out| {
            let old = session.constraint(&edit.id).cloned();
            let old = old.ok_or_else(|| Refusal::NoSuchConstraint(edit.id.clone()))?;
            let (new, unmatched) = self.edited(&old, edit)?;
            session.put(Constraint { set_by: Some(session.reviews.opened), ..new.clone() });
            session.guard(&new.id);
            session.remember(Undo { restore: vec![old.clone()], ..Undo::default() });
            let change = change(old, new.clone());
            out.log(Logged::ByCommand(change.clone()));
            Ok(self.stored(change, &new, unmatched))
        })
    }

    /// `name` is the id under which its layer keeps it.
    fn edit_pin(&self, old: &Constraint, name: &str, edit: &ConstraintEdit) -> Outcome {
        let (new, unmatched) = self.edited(old, edit)?;
        let mut values = Vec::new();
        if new.text != old.text {
            values.extend([("text", json!(new.text)), ("source_quote", json!(null))]);
        }
        if edit.rules.is_some() {
            values.push(("rules", json!(Some(&new.rules).filter(|rules| !rules.is_empty()))));
        }
        let in_file = &|text: &str| with_values(text, Section::Constraint, name, &values);
        let in_record = &|Standing { adopted, constraints, .. }: &mut Standing| {
            let all = adopted.iter_mut().map(|one| &mut one.constraint).chain(constraints);
            for stored in all.filter(|one| one.id == name && one.source == old.source) {
                let Constraint { text, source_quote, rules, .. } = new.clone();
                (stored.text, stored.source_quote, stored.rules) = (text, source_quote, rules);
            }
            Ok(())
        };
        self.amend(old.source, &Amendment { name, in_file, in_record })?;
        Ok(self.stored(change(old.clone(), new.clone()), &new, unmatched))
    }

    fn edited(
        &self,
        old: &Constraint,
        edit: &ConstraintEdit,
    ) -> Outcome<(Constraint, Vec<Unmatched>)> {
        let mut new = old.clone();
        if let Some(text) = &edit.text {
            new.text = sized("text", text, Constraint::MAX_CHARS)?.to_owned();
        }
        // The new text is the user's own words, which an earlier quote could only contradict. An
        // adopted constraint keeps its quote, by which it is found in its file.
        if new.text != old.text && !old.is_adopted() {
            new.source_quote.clear();
        }
        // `stored` needs this answer, and by then it is too late to ask.
        policies::missing(old, self.facts);
        let Some(rules) = &edit.rules else { return Ok((new, Vec::new())) };
        new.rules = given_rules(rules)?;
        let unmatched = self.vet(&mut new, &old.rules).map_err(Refusal::BadRule)?;
        self.require_policies(&new)?;
        Ok((new, unmatched))
    }
}

fn change(old: Constraint, new: Constraint) -> Change {
    if old.rules == new.rules { Change::Replaced(new) } else { Change::Mended(Box::new(old), new) }
}
