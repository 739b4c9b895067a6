//! The little of a session that is needed to let a call pass.
//!
//! Most calls break no rule and change no state. The outline is stored in front of the session, so
//! that such a call costs the same however long the constraints and the history are.

use super::{Audience, Lineage, Progress, Session, Stamps, View, Watch};
use intent_review_rules::Rule;
use serde::{Deserialize, Serialize};

/// An outline names this many of the latest subagents. The calls of others read the whole session.
const SUBAGENTS: usize = 6;

/// No field has a default. An outline that lacks one is not used, and the whole session is read.
#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub oldest_reader: u32,
    /// The rules of all the constraints.
    pub rules: Vec<Rule>,
    pub revision: u32,
    /// Only earlier releases read this.
    pub pins_digest: String,
    pub stamps: Stamps,
    /// The subagents to which there is nothing to say.
    pub informed: Informed,
    pub satisfied: Vec<String>,
    pub progress: Progress,
    pub view: View,
    pub watch: Watch,
    pub closed_tasks: Vec<u64>,
    pub warned: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Informed {
    All,
    Only(Vec<String>),
}

impl Outline {
    /// A session has an outline only while nothing in it is waiting for the next call, such as a
    /// review to submit or text to deliver.
    pub fn of(session: &Session) -> Option<Self> {
        let is_informed = |audience: &Audience| {
            let is_current = match audience.is_briefed() {
                true => audience.revision == session.revision,
                false => session.constraints.is_empty(),
            };
            is_current && !audience.is_waiting()
        };
        let may_inherit = match session.lineage {
            Some(Lineage::UnknownParent) => true,
            Some(Lineage::Cleared(_)) => session.reviews.opened == 0,
            None => false,
        };
        let is_quiet = session.reviews.pending.is_empty()
            && session.notices.is_empty()
            && is_informed(&session.main)
            && !session.turn.plan_proposed
            && session.changes.excuses.is_empty()
            && session.in_use.is_empty()
            && session.allowances.is_empty()
            && !may_inherit;
        is_quiet.then(|| {
            let subagents = session.subagents.iter().rev();
            // Where there are constraints, a subagent that has not been seen yet needs a brief.
            let informed = if session.constraints.is_empty()
                && subagents.clone().all(|(_, audience)| is_informed(audience))
            {
                Informed::All
            } else {
                let informed = subagents.filter(|(_, audience)| is_informed(audience));
                Informed::Only(informed.take(SUBAGENTS).map(|(id, _)| id.clone()).collect())
            };
            Self {
                oldest_reader: session.oldest_reader,
                rules: session.rules().cloned().collect(),
                revision: session.revision,
                pins_digest: session.pins_digest.clone(),
                stamps: session.following.stamps.clone(),
                informed,
                satisfied: session.satisfied.clone(),
                progress: session.progress.clone(),
                view: session.changes.view.clone(),
                watch: session.watch.clone(),
                closed_tasks: session.closed_tasks.clone(),
                warned: session.warned.clone(),
            }
        })
    }

    /// Whether this subagent, or the main agent for `None`, already knows all that it should.
    pub fn is_informed(&self, agent: Option<&str>) -> bool {
        match (agent, &self.informed) {
            (None, _) | (_, Informed::All) => true,
            (Some(agent), Informed::Only(ids)) => ids.iter().any(|id| id == agent),
        }
    }
}
