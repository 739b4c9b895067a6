//! Carries what one round of a decision has parsed over to the next round.
//!
//! A round that ends in questions is run again with the answers, and a Stop takes three such rounds.
//! Parsing is most of each. What is carried is as it was stored, before the round changed anything,
//! and each part is used only if it is still the latest.

use super::SessionSlot;
use super::layers::{Layers, Version};
use crate::state::Session;
use std::cell::Cell;

#[derive(Default)]
pub struct Earlier {
    /// The session, and the name of its file.
    pub(super) session: Option<(String, Session)>,
    pub(super) layers: Option<(Version, Layers)>,
}

thread_local! {
    static SET_ASIDE: Cell<Option<Earlier>> = const { Cell::new(None) };
}

impl Earlier {
    /// Call this at the start of every round, so that nothing lasts for longer than one.
    pub fn take() -> Self {
        SET_ASIDE.take().unwrap_or_default()
    }

    pub fn set_aside(self) {
        SET_ASIDE.set(Some(self));
    }

    /// Forgets the layers if they are no longer those of this `version`.
    pub fn checked_against(mut self, version: &Version) -> Self {
        self.layers.take_if(|(earlier, _)| earlier != version);
        self
    }

    /// We never change a generation, so its name tells whether the session is still the latest.
    pub(super) fn session_in(&mut self, slot: &SessionSlot) -> Option<Session> {
        let (file, session) = self.session.take()?;
        (file == slot.slot.latest_file()).then_some(session)
    }
}
