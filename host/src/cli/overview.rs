//! A project's status, together with where its standing constraints and duties come from.

use super::attention::Attention;
use super::context::Context;
use crate::project::wrong_report;
use crate::wit::commands::{Constraint, Duty, ProjectStatus};
use crate::wit::constraints::{Origin, OriginList, Progress, Request};
use anyhow::{Result, bail};

pub(super) struct Overview {
    pub status: ProjectStatus,
    pub attention: Attention,
    origins: OriginList,
}

impl Overview {
    pub fn of(context: &Context) -> Result<Self> {
        let status = context.status()?;
        let Progress::Origins(origins) = context.ask(&Request::ShowOrigins)? else {
            bail!(wrong_report())
        };
        Ok(Self { status, attention: Attention::of(context)?, origins })
    }

    pub fn notes(&self) -> &[String] {
        &self.origins.notes
    }

    /// One that was removed between the two reports has no origin, and is left out.
    pub fn standing(&self) -> impl Iterator<Item = (&Constraint, &Origin)> {
        let pinned = self.status.pinned.iter();
        pinned.filter_map(|pin| Some((pin, named(&self.origins.constraints, &pin.id)?)))
    }

    pub fn duties(&self) -> impl Iterator<Item = (&Duty, &Origin)> {
        let duties = self.status.duties.iter();
        duties.filter_map(|duty| Some((duty, named(&self.origins.duties, &duty.name)?)))
    }
}

fn named<'a>(origins: &'a [Origin], name: &str) -> Option<&'a Origin> {
    origins.iter().find(|origin| origin.name == name)
}
