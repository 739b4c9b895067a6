//! What is known about the course that an opened script takes.

/// What is known about a command's exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    /// The command does some work, and whoever runs it expects it to succeed, as in `build && git push`.
    #[default]
    Expected,
    /// The command asks a question whose answer we do not know, as in `[ -n "$CI" ] && git push`.
    Undecided,
}

/// Whether a part of a script runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runs {
    Certainly,
    Maybe,
    Never,
}

/// A jump out of the commands that would come next. Each one leaves more behind than the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leap {
    Continue,
    Break,
    Return,
    Exit,
}

/// Where one shell process stands.
#[derive(Clone, Copy, Default)]
pub struct Course {
    /// The status of the latest command.
    pub status: Status,
    /// The jump that has certainly been made. Commands are skipped until it lands.
    pub left: Option<Leap>,
    /// The longest jump that may have been made. Commands are in doubt until it lands.
    pub may_have_left: Option<Leap>,
    /// The current function may have returned an error.
    pub may_have_failed: bool,
    /// The current command may not run at all.
    pub doubtful: bool,
    /// The current command's status is being tested, so `set -e` does not apply to it.
    pub tested: bool,
}

impl Course {
    /// The status of the process if it ends here. A guard that we passed over may have made it fail.
    pub fn ending(&self) -> Status {
        if self.may_have_left.is_some() || self.status == Status::Success {
            Status::Expected
        } else {
            self.status
        }
    }

    /// Ends every jump that goes no further than `leap`.
    pub fn land(&mut self, leap: Leap) {
        self.left.take_if(|left| *left <= leap);
        self.may_have_left.take_if(|left| *left <= leap);
    }

    pub fn fail(&mut self) {
        (self.left, self.status) = (Some(Leap::Exit), Status::Failure);
    }
}

impl Status {
    pub fn of(answer: Option<bool>) -> Self {
        match answer {
            Some(true) => Self::Success,
            Some(false) => Self::Failure,
            None => Self::Undecided,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Expected | Self::Undecided => Self::Undecided,
        }
    }

    /// The status of a command that took one of two ways.
    pub fn either(self, other: Self) -> Self {
        let is_fine = |status| matches!(status, Self::Success | Self::Expected);
        if is_fine(self) && is_fine(other) { Self::Expected } else { Self::Undecided }
    }

    /// Whether the branch runs that an `if` takes on success.
    pub fn then(self) -> Runs {
        match self {
            Self::Success => Runs::Certainly,
            Self::Failure => Runs::Never,
            Self::Expected | Self::Undecided => Runs::Maybe,
        }
    }
}
