//! `intent-review hook` reads one event from stdin, and writes at most one reply to stdout.
//!
//! Harnesses read meaning into exit codes, and most let a call through when its hook fails.
//! So whatever goes wrong here becomes a reply, and the exit code is 0.

mod claim;
mod moved;
mod options;
pub(crate) mod place;
mod removed;
mod trouble;
mod unsupported;
mod waivers;
mod wake;

use crate::harness;
use crate::index::{Index, Stay};
use crate::install::Scope;
use crate::needs::Witness;
use crate::path::RealPath;
use crate::project::Decided;
use crate::protocol::notes::{Missed, Notes};
use crate::protocol::{Incoming, reply, result};
use crate::tree::{Tree, activity};
use crate::wit::commands::{Command, Report, SessionStatus};
use crate::wit::hooks::{Decision, Event, EventKind, Message, Origin, Verdict};
use crate::{DataDir, NAME, Project, Runtime, private, sys};
use anyhow::{Context, Result, ensure};
use claim::taken_by_other_scope;
use intent_review_tree::{Mask, Masking};
use options::Options;
use place::Found;
use serde_json::Value;
use std::cell::RefCell;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use trouble::{Switch, guarded};
use waivers::Waivers;

/// An event may be this many bytes long.
pub(crate) const INPUT_LIMIT: u64 = 64 << 20;

/// Whether a person typed the command. A person should get help, while a harness needs a reply.
pub(crate) fn is_run_by_hand(arguments: &[OsString]) -> bool {
    arguments.iter().any(|word| word == "--help" || word == "-h") || io::stdin().is_terminal()
}

/// Answers a chat message that is one of our commands, given the project, the session and the message.
pub(crate) type Chat = fn(&RealPath, &str, &str) -> Option<String>;

/// `arguments` are those after `hook`.
pub(crate) fn main(arguments: &[OsString], chat: Chat) -> ExitCode {
    let mut payload = Vec::new();
    let read = read_event(&mut io::stdin().lock(), &mut payload);
    if std::env::var_os("INTENT_REVIEW_OFF").is_some_and(|value| value == "1") {
        return ExitCode::SUCCESS;
    }
    trouble::quiet_panics();
    sys::limits::survive_file_size_limit();
    let options = Options::parse(arguments);
    let host = options.host;
    if options.scope == Scope::User && removed::is_left_over(host.name()) {
        return ExitCode::SUCCESS;
    }
    let adapter = host.harness().adapter();
    let identity = adapter.map_or(payload.as_slice().into(), |it| it.identity(&payload));
    if taken_by_other_scope(host.name(), options.scope, options.wake, &identity) {
        return ExitCode::SUCCESS;
    }
    if let Some(sender) = adapter.and_then(|it| it.unsupported_sender(&payload)) {
        if let Some(reply) = unsupported::reply(&sender) {
            print(&reply::line(&reply));
        }
        return ExitCode::SUCCESS;
    }
    let incoming = read.and_then(|()| guarded(|| harness::parse(host, &payload)));
    if options.wake {
        return incoming.map_or(ExitCode::SUCCESS, |incoming| wake::watch(&incoming, options.once));
    }
    let reply = incoming.and_then(|incoming| guarded(|| Ok(respond(&options, incoming, chat))));
    if let Some(reply) =
        reply.unwrap_or_else(|error| harness::unreadable(host, &payload, &format!("{error:#}")))
        && let Some(adapter) = adapter
    {
        print(&adapter.printed(reply));
    }
    ExitCode::SUCCESS
}

fn print(reply: &str) {
    // If the write fails, the harness has gone and there is nobody to tell.
    let _ = io::stdout().write_all(reply.as_bytes());
}

/// Reads the event into `payload`. After a failure, `payload` has the beginning of the event.
pub(crate) fn read_event(input: &mut impl Read, payload: &mut Vec<u8>) -> Result<()> {
    payload.reserve(8 << 10);
    input.take(INPUT_LIMIT + 1).read_to_end(payload).context("cannot read the event")?;
    let fits = payload.len() as u64 <= INPUT_LIMIT;
    if !fits {
        // The rest is read too. A harness whose write is cut off may decide that the hook is
        // broken, and ignore its reply.
        let _ = io::copy(&mut input.take(4 * INPUT_LIMIT), &mut io::sink());
    }
    ensure!(fits, "the event is larger than the limit of {} MiB", INPUT_LIMIT >> 20);
    Ok(())
}

fn respond(options: &Options, mut incoming: Incoming, chat: Chat) -> Option<Value> {
    let mask = RefCell::new(None);
    let verdict = match DataDir::from_env() {
        Ok(data) => {
            let missed = incoming.recall(&Notes::of(&data));
            Hook { options, incoming: &incoming, missed, data, chat, mask: &mask }.handle()
        }
        Err(error) => trouble::verdict(&incoming.event, &error),
    };
    if let Some(text) = verdict.alert.as_deref().filter(|_| incoming.event.harness.attended) {
        sys::desktop::notify(text);
    }
    match mask.into_inner() {
        Some(mask) => incoming.masked_reply(&verdict, &mask),
        None => incoming.reply(&verdict),
    }
}

/// The model has the text already, so like an answer to a question it cannot be withheld.
fn missed_message(next: &Event, text: &str) -> Event {
    let message = Message { text: text.into(), origin: Origin::Reply, turn: None, question: None };
    Event { kind: EventKind::Message(message), room: 0, ..next.clone() }
}

struct Hook<'a> {
    options: &'a Options,
    incoming: &'a Incoming,
    missed: Missed,
    data: DataDir,
    chat: Chat,
    /// What the component wants hidden in the call's result.
    mask: &'a RefCell<Option<Mask>>,
}

impl Hook<'_> {
    fn handle(&self) -> Verdict {
        self.mark_seen();
        let index = Index::of(&self.data);
        let Found { mut stay, is_news, remark } =
            place::find(&index, self.incoming, |root| self.can_leave(root));
        let had_state = stay.has_state;
        let mut verdict = self.verdict(&index, &mut stay);
        let said = |text| format!("{NAME}: {text}");
        // Without its folder, the component can only say that it failed to save.
        let notice = verdict.notice.take().map(|own| place::loss(&stay).map_or(own, said));
        verdict.notice =
            [remark.map(said), notice].into_iter().flatten().reduce(|a, b| a + "\n" + &b);
        // The index is updated last, because the component may ask where the session ran before
        // this event.
        if is_news || stay.has_state != had_state {
            index.record(&self.incoming.event.session, &stay);
        }
        verdict
    }

    fn verdict(&self, index: &Index, stay: &mut Stay) -> Verdict {
        let event = &self.incoming.event;
        let answer = |text| guarded(|| Ok((self.chat)(&stay.root, &event.session, text))).ok()?;
        if let Some(report) = trouble::typed(event).and_then(answer) {
            return trouble::withhold(report);
        }
        let marker = index.pause_marker(&event.session, &stay.root);
        let switch = Switch::typed_in(event);
        let resumed = switch == Some(Switch::Resume) && marker.clear();
        if marker.is_set() {
            self.missed.mark_handled();
            return trouble::while_paused(switch);
        }
        let outcome = guarded(|| self.decide(stay));
        let handled = matches!(outcome, Ok(Verdict { decision: Decision::Withhold(_), .. }));
        match switch {
            Some(Switch::Pause) if !handled => trouble::pause(&marker),
            Some(Switch::Resume) if resumed => trouble::resumed(outcome.err()),
            _ => outcome.unwrap_or_else(|error| trouble::verdict(event, &error)),
        }
    }

    fn decide(&self, stay: &mut Stay) -> Result<Verdict> {
        self.options.check()?;
        let event = &self.incoming.event;
        let tree = Tree { root: &stay.root, data: &self.data };
        let waivers = Waivers::of(tree, &event.session);
        if self.missed.said.is_empty() && waivers.cover(event) {
            self.missed.mark_handled();
            activity::report(tree, event);
            return Ok(trouble::only(Decision::Pass));
        }
        // The process is about to end, which unmaps everything faster than dropping would.
        let runtime = ManuallyDrop::new(Runtime::load(self.data.clone().for_project(&stay.root))?);
        let project = Project::new(&runtime, stay.root.clone());
        let mut notices = Vec::new();
        for text in &self.missed.said {
            notices.extend(project.decide_for(&missed_message(event, text), self)?.verdict.notice);
        }
        self.missed.mark_handled();
        let Decided { mut verdict, waiver, has_saved } = project.decide_for(event, self)?;
        waivers.update(event, waiver);
        verdict.notice = notices.into_iter().chain(verdict.notice).reduce(|a, b| a + "\n" + &b);
        // The component may have saved only the project's record, so check that the session has
        // state.
        stay.has_state = stay.has_state || has_saved && project.export(&event.session).is_some();
        Ok(if runtime.is_uncached { trouble::slow(event, verdict) } else { verdict })
    }

    /// Only the session's own record moves to another project, and a path with a slash in one of its
    /// rules would count from the other root.
    fn can_leave(&self, root: &RealPath) -> bool {
        let session = &self.incoming.event.session;
        let status = guarded(|| {
            let runtime = Runtime::load(self.data.clone().for_project(root))?;
            Project::new(&runtime, root.clone()).run(Some(session), &Command::Status)
        });
        let Ok(Ok(Report::Status(status))) = status else { return false };
        let is_rooted = |own: &SessionStatus| {
            let mut rules = own.constraints.iter().flat_map(|constraint| &constraint.rules);
            own.paused || !own.changed_files.is_empty() || rules.any(|it| it.covers.contains('/'))
        };
        !status.sessions.iter().any(is_rooted)
            && !status.tasks.iter().any(|task| task.session == *session)
    }

    /// Touches a file named after the event, so that `doctor` can tell which events really fire.
    fn mark_seen(&self) {
        let name = &self.incoming.name;
        if name.len() <= 40 && name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            let _ = private::touch(
                &self.data.folder("seen").join(format!("{}.{name}", self.options.host.name())),
            );
        }
    }
}

impl Witness for Hook<'_> {
    fn harness_pid(&self) -> Option<u32> {
        self.incoming.harness_pid()
    }

    fn parent_session(&self) -> Option<String> {
        self.incoming.parent_session()
    }

    fn output(&self) -> Option<String> {
        Some(result::text(&self.incoming.result))
    }

    fn last_message(&self) -> Option<String> {
        self.incoming.last_message()
    }

    fn response(&self) -> Option<String> {
        self.incoming.response()
    }

    fn task_pane(&self) -> Option<&'static str> {
        self.incoming.task_pane()
    }

    fn mask(&self, mask: Mask) -> Masking {
        let masking = self.incoming.masking();
        self.mask.replace((masking != Masking::Impossible).then_some(mask));
        masking
    }
}
