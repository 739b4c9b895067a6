//! What every check may read and none may change: the event, and the host's answers.

use crate::facts::Facts;
use crate::wit::hooks::Event;
use intent_review_rules::Site;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub event: &'a Event,
    pub facts: &'a Facts<'a>,
}

impl<'a> Context<'a> {
    pub fn now(self) -> u64 {
        self.facts.situation.now
    }

    pub fn session_id(self) -> &'a str {
        &self.event.session
    }

    /// The id of the subagent that the event is from, or `None` for the main agent.
    pub fn agent(self) -> Option<&'a str> {
        self.event.agent.as_deref()
    }

    pub fn is_main(self) -> bool {
        self.event.agent.is_none()
    }

    pub fn site(self) -> Site<'a> {
        self.facts.site(self.event.harness.home.as_deref(), &self.event.harness.scratch_folders)
    }
}
