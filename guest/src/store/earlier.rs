//! Carries what one round of a decision has parsed over to the next round.
//!
//! A round that ends in questions is run again with the answers, and a Stop takes three such rounds.
//! Parsing is most of each. What is carried is as it was stored, before the round changed anything,
//! and each part is used only if it is still the latest.

use super::SessionSlot;
use super::layers::{Layers, Version};
use crate::state::{Outline, Session};
use crate::wit::types::Situation;
use std::cell::Cell;

#[derive(Default)]
pub struct Earlier {
    /// The outline and the session each come with the name of their file.
    outline: Option<(String, Outline)>,
    session: Option<(String, Session)>,
    pub(super) layers: Option<(Version, Layers)>,
}

thread_local! {
    static SET_ASIDE: Cell<Option<Earlier>> = const { Cell::new(None) };
}

impl Earlier {
    pub fn of_outline(slot: &SessionSlot, unchanged: Outline) -> Self {
        Self { outline: Some((slot.slot.latest_file(), unchanged)), ..Self::default() }
    }

    pub(super) fn of_session(
        session: Option<(String, Session)>,
        layers: (Version, Layers),
    ) -> Self {
        Self { outline: None, session, layers: Some(layers) }
    }

    /// Call this at the start of every round, so that nothing lasts for longer than one. Someone may
    /// edit a file by hand, so a decision that has no answers yet starts afresh.
    pub fn take(situation: &Situation) -> Self {
        SET_ASIDE.take().filter(|_| !situation.answers.is_empty()).unwrap_or_default()
    }

    pub fn set_aside(self) {
        SET_ASIDE.set(Some(self));
    }

    /// Forgets the layers if they are no longer those of this `version`.
    pub fn checked_against(mut self, version: &Version) -> Self {
        self.layers.take_if(|(earlier, _)| earlier != version);
        self
    }

    pub(super) fn outline_in(&mut self, slot: &SessionSlot) -> Option<Outline> {
        if_latest(self.outline.take()?, slot)
    }

    pub(super) fn session_in(&mut self, slot: &SessionSlot) -> Option<Session> {
        if_latest(self.session.take()?, slot)
    }
}

/// We never change a generation, so its name tells whether what it held is still the latest.
fn if_latest<T>((file, parsed): (String, T), slot: &SessionSlot) -> Option<T> {
    (file == slot.slot.latest_file()).then_some(parsed)
}
