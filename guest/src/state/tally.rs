//! How often each constraint has got in the agent's way, and how often the user has overruled it.
//!
//! The log keeps only its latest entries, so these are counted as they happen.

use super::{Unknown, is_default, keep_last};
use crate::text::excerpt;
use serde::{Deserialize, Serialize};

/// Past this many constraints, the one that has been quiet for longest is forgotten.
const MAX_TALLIES: usize = 200;
const REMEMBERED_CALLS: usize = 3;

/// The one that was counted last comes last.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tallies(Vec<Tally>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub id: String,
    /// A tally follows the text, because a pin gets a new id, and a free id is used again.
    pub text: String,
    pub denied: u32,
    pub asked: u32,
    pub warned: u32,
    pub breaches: u32,
    pub sent_back: u32,
    pub approved: u32,
    pub allowed: u32,
    pub accepted: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<String>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// Something to count. The text in a case is the call's summary.
#[derive(Clone, Copy)]
pub enum Counted<'a> {
    Denied(&'a str),
    Asked(&'a str),
    Warned,
    Breach,
    SentBack,
    Approved,
    Allowed,
    Accepted,
}

impl Tally {
    /// The tally of a constraint that has done nothing yet.
    pub fn new(id: &str, text: &str) -> Self {
        Self { id: id.to_owned(), text: excerpt(text, 200), ..Self::default() }
    }

    fn add(&mut self, counted: Counted) {
        let number = match counted {
            Counted::Denied(_) => &mut self.denied,
            Counted::Asked(_) => &mut self.asked,
            Counted::Warned => &mut self.warned,
            Counted::Breach => &mut self.breaches,
            Counted::SentBack => &mut self.sent_back,
            Counted::Approved => &mut self.approved,
            Counted::Allowed => &mut self.allowed,
            Counted::Accepted => &mut self.accepted,
        };
        *number = number.saturating_add(1);
        if let Counted::Denied(call) | Counted::Asked(call) = counted {
            self.calls.retain(|earlier| earlier != call);
            self.calls.push(call.to_owned());
            keep_last(&mut self.calls, REMEMBERED_CALLS);
        }
    }
}

impl Tallies {
    pub fn count(&mut self, id: &str, text: &str, counted: Counted) {
        let new = Tally::new(id, text);
        let known = self.0.extract_if(.., |tally| tally.text == new.text).last();
        let mut tally = Tally { id: new.id.clone(), ..known.unwrap_or(new) };
        tally.add(counted);
        self.0.push(tally);
        keep_last(&mut self.0, MAX_TALLIES);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tally> {
        self.0.iter()
    }

    pub fn forget_calls(&mut self) {
        self.0.iter_mut().for_each(|tally| tally.calls.clear());
    }
}
