//! The user's messages, from when they arrive until they have been reviewed and expire.

use super::{DAY, Unknown, is_default, keep_last};
use crate::text::{comparable, ends};
use serde::{Deserialize, Serialize};

/// Reviewed messages are kept for a while, so that a missed constraint can still be added.
const RECENT_MESSAGES: usize = 5;
const RECENT_BYTES: usize = 4_000;
/// Past these, the oldest unreviewed messages are cut to their two ends, then dropped.
const PENDING_BYTES: usize = 16 << 20;
const PENDING_MESSAGES: usize = 500;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    /// The number of the review that it opened.
    pub review: u32,
    pub at: u64,
    pub text: String,
    /// What the agent had asked, if this is a reply.
    #[serde(skip_serializing_if = "is_default")]
    pub question: Option<String>,
    /// The task that it responds to.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<u32>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reviews {
    /// The number of the latest review.
    pub opened: u32,
    pub pending: Vec<Message>,
    pub recent: Vec<Message>,
    /// The digest of the latest message and its turn id, to recognise one that is sent twice.
    #[serde(skip_serializing_if = "is_default")]
    pub last_delivery: Option<String>,
    /// The latest message is no longer the user's last word, because they have paused the session or
    /// undone what it allowed.
    #[serde(skip_serializing_if = "is_default")]
    pub is_outdated: bool,
    /// The latest review for which a Stop was blocked.
    pub stop_blocked: u32,
    /// How many responses were denied since the model last tried to submit, and when the last was.
    pub denials: u32,
    pub denied_at: u64,
    #[serde(flatten)]
    pub unknown: Unknown,
}

impl Reviews {
    /// Returns how many unreviewed messages had to be dropped to make room.
    pub fn open(&mut self, message: Message) -> usize {
        self.opened = self.opened.saturating_add(1);
        self.is_outdated = false;
        self.recent.retain(|recent| recent.at.abs_diff(message.at) < DAY);
        self.pending.push(Message { review: self.opened, ..message });
        let mut total = 0;
        for message in self.pending.iter_mut().rev() {
            if total + message.text.len() > PENDING_BYTES {
                message.text = ends(&message.text, RECENT_BYTES);
            }
            total += message.text.len();
        }
        let dropped = self.pending.len().saturating_sub(PENDING_MESSAGES);
        keep_last(&mut self.pending, PENDING_MESSAGES);
        dropped
    }

    /// The unreviewed messages that submitting review `number` covers.
    pub fn covered(&self, number: u32) -> impl Iterator<Item = &Message> {
        self.pending.iter().filter(move |message| message.review <= number)
    }

    pub fn close(&mut self, number: u32) {
        for message in self.pending.extract_if(.., |message| message.review <= number) {
            self.recent.push(Message { text: ends(&message.text, RECENT_BYTES), ..message });
        }
        keep_last(&mut self.recent, RECENT_MESSAGES);
    }
}

/// Messages that a quote may come from. Their comparable form is worked out at most once, and only
/// for a quote that is not an exact copy.
pub struct Sources<'a>(Vec<(&'a Message, std::cell::OnceCell<String>)>);

impl<'a> Sources<'a> {
    pub fn new(messages: impl Iterator<Item = &'a Message>) -> Self {
        Self(messages.map(|message| (message, Default::default())).collect())
    }

    /// The number of the latest review whose message holds the quote.
    pub fn find(&self, quote: &str) -> Option<u32> {
        let loose = comparable(quote);
        let holds = |(message, form): &&(&Message, std::cell::OnceCell<String>)| {
            message.text.contains(quote)
                || form.get_or_init(|| comparable(&message.text)).contains(&loose)
        };
        self.0
            .iter()
            .rev()
            .find(holds)
            .filter(|_| !loose.is_empty())
            .map(|(message, _)| message.review)
    }
}
