//! `intent-review constraint`.

use super::args::ConstraintCommand;
use super::context::Context;
use super::overview::Overview;
use super::{json, show, text};
use crate::wit::commands::{Command, NewConstraint};
use crate::wit::constraints::{ConstraintEdit, Layer, Request};
use anyhow::Result;

/// Whether this is a standing constraint that is kept in another layer.
fn is_in_another(overview: &Overview, id: &str, layer: Layer) -> bool {
    let name = match layer {
        Layer::Local => "local",
        Layer::Project => "project",
        Layer::Global => "global",
    };
    overview.standing().any(|(pin, origin)| pin.id == id && origin.layer != name)
}

pub(super) fn run(command: ConstraintCommand) -> Result<()> {
    match command {
        ConstraintCommand::List(view) => {
            let overview = Overview::of(&Context::session(view.session.name)?)?;
            show(&overview, view.json, json::constraints, text::constraints)
        }
        ConstraintCommand::Add { text, rules, pin, private, id, category, strength, session } => {
            let context = Context::session(session.name)?;
            let new = NewConstraint { text, id, category, strength, rules, pin };
            match private.layer() {
                Some(layer) => context.amend(&Request::Add((layer, new))),
                None if pin => context
                    .amend(&Request::Add((Layer::Project, new)))
                    .and_then(|()| context.name_config()),
                None => context.tell(&Command::AddConstraint(new)),
            }
        }
        ConstraintCommand::Edit { id, text, rules, no_rules, session } => {
            let rules = (no_rules || !rules.is_empty()).then_some(rules);
            Context::session(session.name)?.amend(&Request::Edit(ConstraintEdit {
                id,
                text,
                rules,
            }))
        }
        ConstraintCommand::Remove { id, session } => {
            Context::session(session.name)?.tell(&Command::RemoveConstraint(id))
        }
        ConstraintCommand::Pin { id, private, session } => {
            let layer = private.layer().unwrap_or(Layer::Project);
            let context = Context::session(session.name)?;
            let leaves_a_layer = is_in_another(&Overview::of(&context)?, &id, layer);
            context.amend(&Request::Pin((layer, id.clone())))?;
            // It is in the new layer before it leaves the old one, so a failure loses nothing.
            if leaves_a_layer {
                context.tell(&Command::RemoveConstraint(id))?;
            }
            if layer == Layer::Project { context.name_config() } else { Ok(()) }
        }
        ConstraintCommand::Keep { from, session } => {
            Context::session(session.name)?.tell(&Command::KeepConstraints(from))
        }
        ConstraintCommand::Undo(session) => Context::session(session.name)?.tell(&Command::Undo),
    }
}
