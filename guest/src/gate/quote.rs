//! Finds the message that an entry of a submission quotes.

use super::message::command_in;
use crate::input::sized;
use crate::messages::Mistake;
use crate::state::{Constraint, Message, Reviews, Sources};

pub struct Quote {
    pub text: String,
    /// The review that its message opened.
    pub review: u32,
    /// That review was submitted before this submission.
    pub is_late: bool,
}

/// The messages that one submission may quote.
pub struct Quotable<'a> {
    unreviewed: Sources<'a>,
    /// The user's latest message, if it has been reviewed already.
    latest: Sources<'a>,
    recent: Sources<'a>,
}

impl<'a> Quotable<'a> {
    pub fn new(reviews: &'a Reviews, submitted: u32) -> Self {
        // A file that is under review could tell the model to quote `intent-review adopt` as a yes.
        let is_words = |message: &&Message| command_in(&message.text).is_none();
        Self {
            unreviewed: Sources::new(reviews.covered(submitted).filter(is_words)),
            latest: Sources::new(
                reviews
                    .recent
                    .iter()
                    .filter(is_words)
                    .filter(|it| it.review == reviews.opened && !reviews.is_outdated),
            ),
            recent: Sources::new(reviews.recent.iter()),
        }
    }

    /// An entry that only restricts may also quote a message in which the model overlooked it.
    pub fn restricting(&self, quote: Option<&str>) -> Result<Quote, Mistake> {
        self.find(quote, &self.recent, true)
    }

    /// An entry that lifts something must quote a message that the user has not gone on from.
    pub fn lifting(&self, quote: Option<&str>) -> Result<Quote, Mistake> {
        self.find(quote, &self.latest, false)
    }

    /// Refuses a quote from the message that set the constraint, or from an earlier one.
    pub fn require_later(&self, quote: &Quote, constraint: &Constraint) -> Result<(), Mistake> {
        // The first release did not store which message that was.
        let quoted = || {
            let words = Some(constraint.source_quote.as_str()).filter(|_| !constraint.is_locked());
            Some(self.restricting(words).ok()?.review)
        };
        match constraint.set_by.or_else(quoted) {
            Some(review) if quote.review <= review => {
                Err(Mistake::QuoteSetIt { id: constraint.id.clone(), is_late: quote.is_late })
            }
            _ => Ok(()),
        }
    }

    /// Like [`Self::require_later`], but a review that is still open may both set a constraint and
    /// make an exception to it, as in "Commit this, and then never commit again".
    pub fn require_later_if_late(
        &self,
        quote: &Quote,
        constraint: &Constraint,
    ) -> Result<(), Mistake> {
        if quote.is_late { self.require_later(quote, constraint) } else { Ok(()) }
    }

    fn find(
        &self,
        quote: Option<&str>,
        reviewed: &Sources,
        recent: bool,
    ) -> Result<Quote, Mistake> {
        let quote = quote.ok_or(Mistake::Missing("source_quote"))?;
        let text = sized("source_quote", quote, Constraint::MAX_CHARS)?.to_owned();
        let in_time = self.unreviewed.find(&text).map(|review| (review, false));
        match in_time.or_else(|| Some((reviewed.find(&text)?, true))) {
            Some((review, is_late)) => Ok(Quote { text, review, is_late }),
            None => Err(Mistake::QuoteNotFound { quote: text, recent }),
        }
    }
}
