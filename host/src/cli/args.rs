//! The command line. Its doc comments are the help.

use super::install::doctor::DoctorArgs;
use super::install::{InitArgs, RemoveArgs, UpdateArgs};
use crate::harness::Host;
use crate::wit::constraints::Layer;
use clap::{ArgGroup, Args, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

/// Keeps your constraints in force through long coding-agent sessions
#[derive(Parser)]
#[command(name = "intent-review", version, arg_required_else_help = true)]
#[command(after_help = "`intent-review help COMMAND` describes a command.\n\
                  `intent-review help rules [KIND]` describes the rules that a constraint can have.")]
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
    /// Have the rules in CLAUDE.md, AGENTS.md and the like checked in every session
    ///
    /// Your agent records them with your next message. You can also send `intent-review adopt` as a chat message.
    Adopt,
    /// Show the project's sessions, constraints, tasks and duties
    Status(View),
    /// Show what was decided, or count what each constraint has stopped
    Log(super::log::Log),
    /// Add, edit, remove and list constraints
    #[command(subcommand)]
    Constraint(ConstraintCommand),
    /// Show whether a shell command or a tool call would be denied, without running it
    ///
    /// The exit code is 0 for pass or warn, 1 for ask or deny, and 2 for an error.
    Check(Check),
    /// Allow a denied call to run once, or agree to the agent's change of a rule
    Approve {
        /// The call's id, as `status` shows it. You can leave it out if only one call is waiting
        id: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Take a denied call off the list without allowing it, or turn down the agent's change of a rule
    Dismiss {
        /// The call's id, as `status` shows it
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        id: Option<String>,
        /// Dismiss all that you have not approved, in every running session
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        session: Session,
    },
    /// Show what was changed against a rule, and is neither restored nor accepted yet
    Changes {
        /// Show the changed lines too
        #[arg(long)]
        diff: bool,
        #[command(flatten)]
        view: View,
    },
    /// Put files back as they were before a rule was broken, and keep the changed versions
    Restore {
        /// The file or folder to restore. A changed file is kept as PATH.changed
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        path: Option<PathBuf>,
        /// Undo every open breach. What that displaces goes to the data directory
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        session: Session,
    },
    /// Keep changes that broke a rule
    Accept {
        /// The files or folders to keep as they are. The default is every change
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        session: Session,
    },
    /// Watch and respond to tasks and approvals in a live view
    Tasks(Session),
    /// List and respond to what the agent needs from you
    #[command(subcommand)]
    Task(TaskCommand),
    /// Manage duties, which are chores that the agent does regularly
    #[command(subcommand)]
    Duty(DutyCommand),
    /// Install and try policies, which are sandboxed checks that you write yourself
    #[command(subcommand)]
    Policy(super::policy::PolicyCommand),
    /// List the calls in this project's past sessions that today's rules would have stopped
    Audit(super::audit::Audit),
    /// Try rules on recorded hook events, and show what they would have denied
    Replay(super::replay::Replay),
    /// Stop asking for reviews and enforcing constraints in a session
    Pause(Session),
    /// Turn intent-review back on in a paused session
    Resume(Session),
    /// Trust the current contents of .intent-review/config.toml
    ///
    /// In a terminal, this first shows what would change, and asks.
    Trust {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
    /// Delete old session state and expired copies of files
    Gc,
    /// Print a pause and what waits for you, for a status line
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
    /// Decide one hook event from stdin. Harnesses run this command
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
        /// With --wake, look for a response once instead of waiting
        #[arg(long, requires = "wake")]
        once: bool,
    },
    /// Answer one of the component's questions, read from stdin. The OpenCode plugin and the pi extension run this command
    #[command(hide = true)]
    Answer {
        /// The question's name
        name: String,
        /// The project's folder
        project: PathBuf,
    },
    /// Submit a review. The agent runs this command, and the hook records it
    Submit(Recorded),
}

#[derive(Args, Default)]
pub(super) struct Session {
    /// The session's id, the start of its id, or the tag that `status` shows. It is needed if a change could apply to several running sessions
    #[arg(long = "session", id = "session", value_name = "SESSION")]
    pub name: Option<String>,
}

#[derive(Args)]
#[group(id = "layer", multiple = false)]
pub(super) struct Private {
    /// Keep it for you alone, in this project and its worktrees
    #[arg(long)]
    local: bool,
    /// Keep it for you alone, in all your projects
    #[arg(long)]
    global: bool,
}

impl Private {
    pub fn layer(&self) -> Option<Layer> {
        self.local.then_some(Layer::Local).or(self.global.then_some(Layer::Global))
    }
}

#[derive(Args)]
pub(super) struct View {
    #[command(flatten)]
    pub session: Session,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// The arguments of one of the agent's commands. The hook reads them, and this parser ignores them.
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
        /// A rule that checks it, such as '{"kind":"protect-path","paths":["data/"]}'. You can repeat this option
        #[arg(long = "rule", value_name = "JSON")]
        rules: Vec<String>,
        /// Pin it in config.toml, so that it applies to every session in the project
        #[arg(long, conflicts_with = "layer")]
        pin: bool,
        #[command(flatten)]
        private: Private,
        /// The id to give it. The default is the next free one
        #[arg(long)]
        id: Option<String>,
        /// What it limits: action, information, process, preference or output
        #[arg(long)]
        category: Option<String>,
        /// How strict it is: must (the default) or prefer
        #[arg(long)]
        strength: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Change a constraint's words or rules. One that outlasts the session is changed for good
    #[command(group = ArgGroup::new("change").required(true).multiple(true))]
    Edit {
        /// The constraint's id, as `constraint list` shows it
        id: String,
        /// Its new words
        #[arg(long, group = "change", allow_hyphen_values = true)]
        text: Option<String>,
        /// A rule to check it by, in place of all those that it has. You can repeat this option
        #[arg(long = "rule", value_name = "JSON", group = "change")]
        rules: Vec<String>,
        /// Take away its rules, so that it is only a reminder
        #[arg(long, group = "change", conflicts_with = "rules")]
        no_rules: bool,
        #[command(flatten)]
        session: Session,
    },
    /// Remove a constraint. One that outlasts the session is removed for good
    Remove {
        /// The constraint's id, as `constraint list` shows it
        id: String,
        #[command(flatten)]
        session: Session,
    },
    /// Make a constraint apply to every session. Without --local or --global, it goes into config.toml
    Pin {
        /// The constraint's id, as `constraint list` shows it
        id: String,
        #[command(flatten)]
        private: Private,
        #[command(flatten)]
        session: Session,
    },
    /// Copy constraints into this session from before /clear, or from another session
    Keep {
        /// The session to copy from
        from: Option<String>,
        #[command(flatten)]
        session: Session,
    },
    /// Undo the latest change to the session's constraints
    Undo(Session),
    /// List the constraints in force
    List(View),
}

#[derive(Args)]
pub(super) struct Check {
    /// The shell command, as one argument
    #[arg(required_unless_present = "payload", conflicts_with = "payload")]
    pub command: Option<String>,
    /// A file with the event that a harness sends before a tool call. Use - for stdin
    #[arg(long, value_name = "FILE")]
    pub payload: Option<PathBuf>,
    /// The harness that the payload is from
    #[arg(long, default_value = "claude", value_parser = Host::parser_with_hooks())]
    pub host: Host,
    /// Use this rule instead of the session's rules. You can repeat this option
    #[arg(long = "rule", value_name = "JSON")]
    pub rules: Vec<String>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Subcommand)]
pub(super) enum TaskCommand {
    /// List the open tasks of every session, or of the session that you name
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
        /// The option's number, counting from 1
        option: u32,
    },
    /// Say that you will not do a task, and why
    Decline {
        #[command(flatten)]
        to: Responding,
        #[arg(required = true)]
        reason: Vec<String>,
    },
    /// Give the user a task. The agent runs this command, and the hook records it
    Assign(Recorded),
    /// Withdraw a task. The agent runs this command, and the hook records it
    Withdraw(Recorded),
}

#[derive(Args)]
pub(super) struct Responding {
    /// The task's number
    #[arg(value_parser = |text: &str| text.trim_start_matches('#').parse::<u32>())]
    pub task: u32,
    /// Send the response with your next message instead of now
    #[arg(long)]
    pub later: bool,
}

#[derive(Subcommand)]
pub(super) enum DutyCommand {
    /// Add a duty. Without --local or --global, it goes into config.toml
    Add {
        name: String,
        /// How often it is due, such as 7d, 12h or 90m
        #[arg(long, value_name = "DURATION")]
        every: String,
        /// What the agent is told to do
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        prompt: String,
        /// When it was last done, in epoch seconds or ISO 8601
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        last_run: Option<String>,
        /// How long to wait before asking again if the agent leaves it unfinished
        #[arg(long, value_name = "DURATION")]
        retry: Option<String>,
        /// Ask for it in headless runs too
        #[arg(long)]
        headless: bool,
        #[command(flatten)]
        private: Private,
    },
    /// List the duties, and when each was last asked for and last completed
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop asking for a duty for a while
    Snooze {
        name: String,
        /// How long, such as 2d. The default is one day
        duration: Option<String>,
    },
    /// Remove a duty
    Remove { name: String },
    /// Record that a duty has been done
    Done { name: String },
}

#[derive(Subcommand)]
pub(super) enum ComponentCommand {
    /// Compile the component now, so that the first hook does not have to
    Compile,
    /// Write intent-review.wasm and wit/ into a folder
    Export {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}
