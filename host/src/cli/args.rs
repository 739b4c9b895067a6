//! The command line. Its doc comments are the help.

use super::install::doctor::DoctorArgs;
use super::install::{InitArgs, RemoveArgs, UpdateArgs};
use crate::harness::Host;
use clap::{Args, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

/// Keeps your constraints in force through long coding-agent sessions
#[derive(Parser)]
#[command(name = "intent-review", version, arg_required_else_help = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    Init(InitArgs),
    Update(UpdateArgs),
    Remove(RemoveArgs),
    Doctor(DoctorArgs),
    /// Show the project's sessions, constraints, tasks and duties
    Status(View),
    /// Show what was decided in a session, and why
    Log(View),
    /// Add, remove and list constraints
    #[command(subcommand)]
    Constraint(ConstraintCommand),
    /// Judge a shell command or a tool call, changing nothing
    ///
    /// Exits with 0 for pass or warn, 1 for ask or deny, and 2 for an error.
    Check(Check),
    /// Let a denied call through once
    Approve {
        /// The id that `status` shows; not needed when only one call waits
        id: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Bring back a protected file, keeping the changed version beside it
    Restore {
        path: PathBuf,
        #[command(flatten)]
        session: Session,
    },
    /// Watch and respond to tasks and approvals in a live view
    Tasks(Session),
    /// List and respond to what the agent needs from you
    #[command(subcommand)]
    Task(TaskCommand),
    /// Manage chores that the agent is to do regularly
    #[command(subcommand)]
    Duty(DutyCommand),
    /// Install and try sandboxed checks of your own
    #[command(subcommand)]
    Policy(super::policy::PolicyCommand),
    /// Show what rules would have denied in recorded hook events, changing nothing
    Replay(super::replay::Replay),
    /// Stop gating and enforcing in a session
    Pause(Session),
    /// Undo `pause`
    Resume(Session),
    /// Accept .intent-review/config.toml as it is now
    Trust,
    /// Remove what no session can need any more
    Gc,
    /// Print the number of open tasks, for a status line
    Statusline,
    /// Play a short scripted session through the real hook
    Demo,
    /// Compile or export the WebAssembly component
    #[command(subcommand)]
    Component(ComponentCommand),
    /// Print completions for a shell
    Completions {
        shell: clap_complete::Shell,
    },
    /// Decide one event from stdin; harnesses run this
    Hook {
        /// The harness that sends the event
        #[arg(long, value_parser = Host::parser_with_hooks())]
        host: Host,
        /// How this hook was installed
        #[arg(long, value_parser = ["user", "project"], default_value = "user")]
        scope: String,
        /// Wait for the response to a task, then wake the agent
        #[arg(long)]
        wake: bool,
    },
    /// Submit a review; the agent runs this, and the hook records it
    Submit(Recorded),
}

#[derive(Args, Default)]
pub(super) struct Session {
    /// A session's id, the start of one, or its tag; needed when several are live
    #[arg(long = "session", id = "session", value_name = "SESSION")]
    pub name: Option<String>,
}

#[derive(Args)]
pub(super) struct View {
    #[command(flatten)]
    pub session: Session,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// Only the hook reads these.
#[derive(Args)]
pub(super) struct Recorded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
    arguments: Vec<OsString>,
}

#[derive(Subcommand)]
pub(super) enum ConstraintCommand {
    /// Add a constraint that the model cannot change
    Add {
        /// The constraint, in your words
        text: String,
        /// A rule that enforces it, such as '{"kind":"protect-path","paths":["data/"]}'; may be repeated
        #[arg(long = "rule", value_name = "JSON")]
        rules: Vec<String>,
        /// For every session in the project
        #[arg(long)]
        pin: bool,
        /// Its id, instead of the next free one
        #[arg(long)]
        id: Option<String>,
        /// action, information, process, preference or output
        #[arg(long)]
        category: Option<String>,
        /// must (the default) or prefer
        #[arg(long)]
        strength: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Remove a constraint; a pinned one, from the whole project
    Remove {
        id: String,
        #[command(flatten)]
        session: Session,
    },
    /// Move a constraint into config.toml, for every session in the project
    Pin {
        id: String,
        #[command(flatten)]
        session: Session,
    },
    /// Copy in the constraints that /clear left behind, or another session's
    Keep {
        /// The session to copy from
        from: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Take back the latest change to the session's constraints
    Undo(Session),
    /// List the constraints in force
    List(View),
}

#[derive(Args)]
pub(super) struct Check {
    /// The shell command, as one argument
    #[arg(required_unless_present = "payload", conflicts_with = "payload")]
    pub command: Option<String>,
    /// A harness's event before a tool call, from a file or from - (stdin)
    #[arg(long, value_name = "FILE")]
    pub payload: Option<PathBuf>,
    /// The harness that the payload is from
    #[arg(long, default_value = "claude", value_parser = Host::parser_with_hooks())]
    pub host: Host,
    /// Judge by this rule instead of the session's; may be repeated
    #[arg(long = "rule", value_name = "JSON")]
    pub rules: Vec<String>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Subcommand)]
pub(super) enum TaskCommand {
    /// List the open tasks of every session, or of the one named
    List(View),
    /// Say that you have done a task
    Done(Responding),
    /// Answer a task's question
    Answer {
        #[command(flatten)]
        to: Responding,
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// Choose one of a task's options
    Choose {
        #[command(flatten)]
        to: Responding,
        /// The option's number, from 1
        option: u32,
    },
    /// Say that you will not do a task, and why
    Decline {
        #[command(flatten)]
        to: Responding,
        #[arg(required = true)]
        reason: Vec<String>,
    },
    /// Give the user a task; the agent runs this, and the hook records it
    Assign(Recorded),
    /// Take a task back; the agent runs this, and the hook records it
    Withdraw(Recorded),
}

#[derive(Args)]
pub(super) struct Responding {
    /// The task's number
    #[arg(value_parser = |text: &str| text.trim_start_matches('#').parse::<u32>())]
    pub task: u32,
    /// Save it for your next prompt instead of sending it now
    #[arg(long)]
    pub later: bool,
}

#[derive(Subcommand)]
pub(super) enum DutyCommand {
    /// Add a duty
    Add {
        name: String,
        /// How often, such as 7d, 12h or 90m
        #[arg(long, value_name = "DURATION")]
        every: String,
        /// What the agent is told to do
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        prompt: String,
        /// When it was last done, in epoch seconds or ISO 8601
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        last_run: Option<String>,
        /// How long until a duty that was left unfinished fires again
        #[arg(long, value_name = "DURATION")]
        retry: Option<String>,
        /// Fire in headless runs too
        #[arg(long)]
        headless: bool,
    },
    /// List the duties, with when each last fired and was completed
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Keep a duty quiet for a while
    Snooze {
        name: String,
        /// How long, such as 2d; by default, a day
        duration: Option<String>,
    },
    /// Remove a duty
    Remove { name: String },
    /// Record that a duty has been done
    Done { name: String },
}

#[derive(Subcommand)]
pub(super) enum ComponentCommand {
    /// Compile the component into the data directory, so that no hook has to
    Compile,
    /// Write intent-review.wasm and wit/ into a folder
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}
