//! Text that a call sends somewhere other than to a file.

/// The text of a commit message, a pull request, an email or the like.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub text: String,
    pub venue: Venue,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Venue {
    /// Git's history, through a commit, a merge or a tag.
    Commit,
    PullRequest,
    Other,
}

/// Only a whole message can be found to lack something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The message of a new commit, or the title and body of a new pull request.
    Whole,
    /// Like `Whole`, but git will add a `Signed-off-by` line.
    Unsigned,
    /// Anything else, such as a comment or a new title.
    Part,
}
