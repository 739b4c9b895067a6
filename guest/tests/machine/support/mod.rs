//! A harness and an agent, as short calls.

mod host;
mod memory;
mod outside;

pub use host::{DAY, HOUR, Host, ROOT};
pub use intent_review_guest::Folder;
pub use intent_review_guest::wit::commands::*;
pub use intent_review_guest::wit::hooks::{
    CallResult, Decision, Event, EventKind, Harness, Message, Origin, StartKind, Verdict,
};
pub use intent_review_guest::wit::types::{Action, Call, Fact, ShellCommand};
pub use memory::Interleaved;
pub use serde_json::{Value, json};

#[derive(Clone)]
pub struct Agent<'a> {
    pub host: &'a Host,
    /// Every event is this one with another `kind`.
    pub event: Event,
}

impl Host {
    /// A project whose `.intent-review/` the first release wrote, an hour ago.
    pub fn with_format_1() -> Self {
        let host = Self::new();
        let files: serde_json::Map<String, Value> =
            serde_json::from_str(include_str!("../../stored/format-1.json")).unwrap();
        for (path, contents) in files {
            host.folder.put(&path, contents.as_str().unwrap());
        }
        host.pass(HOUR);
        host
    }

    /// A session that has sent no event yet.
    pub fn agent(&self, session: &str) -> Agent<'_> {
        let scratch_folders = vec!["/tmp".into()];
        let harness = Harness {
            name: "test".into(),
            attended: true,
            can_ask: false,
            reports_batches: true,
            scratch_folders,
            home: None,
        };
        let event = Event {
            session: session.into(),
            agent: None,
            harness,
            room: 10_000,
            planning: false,
            kind: EventKind::End,
        };
        Agent { host: self, event }
    }

    pub fn started(&self, session: &str) -> Agent<'_> {
        let agent = self.agent(session);
        agent.start(StartKind::Fresh);
        agent
    }

    pub fn configure(&self, toml: &str) {
        self.folder.put("config.toml", toml);
        self.run(Command::Trust).unwrap();
    }
}

pub fn shell(command: &str) -> Call {
    call("Bash", Action::Shell(ShellCommand { command: command.into(), background: false }))
}

pub fn call(tool: &str, action: Action) -> Call {
    Call { id: None, tool: tool.into(), cwd: ROOT.into(), action }
}

pub fn typed(text: &str) -> Message {
    Message { text: text.into(), origin: Origin::Typed, turn: None, question: None }
}

pub fn add(id: &str, text: &str) -> Value {
    json!({"op": "add", "id": id, "text": text, "source_quote": text})
}

pub fn command_rule(command: &str, effect: &str) -> Value {
    json!({"kind": "command", "commands": [command], "effect": effect})
}

/// An entry with this `op` that quotes `words`, and has the fields of `rest` too.
pub fn entry(op: &str, id: &str, words: &str, mut rest: Value) -> Value {
    (rest["op"], rest["id"], rest["source_quote"]) = (json!(op), json!(id), json!(words));
    json!([rest])
}

pub fn submission(review: &str, entries: &Value) -> Call {
    shell(&format!("intent-review submit {review} <<'EOF'\n{entries}\nEOF"))
}

pub fn by_user(text: &str, rules: &[Value], pin: bool) -> Command {
    let rules = rules.iter().map(Value::to_string).collect();
    Command::AddConstraint(NewConstraint {
        text: text.into(),
        id: None,
        category: None,
        strength: None,
        rules,
        pin,
    })
}

impl Agent<'_> {
    pub fn subagent(&self, id: &str) -> Self {
        Self { host: self.host, event: Event { agent: Some(id.into()), ..self.event.clone() } }
    }

    pub fn event(&self, kind: EventKind) -> Event {
        Event { kind, ..self.event.clone() }
    }

    pub fn send(&self, kind: EventKind) -> Reply {
        let verdict = self.host.decide(&self.host.folder, &self.event(kind), &|| ());
        let length = |text: &str| text.encode_utf16().count();
        assert!(
            verdict.context.as_deref().map_or(0, length) <= self.event.room as usize,
            "the context would be cut"
        );
        if let Decision::Deny(reason) | Decision::KeepGoing(reason) = &verdict.decision {
            assert!(length(reason) <= 50_000, "the reason would be cut");
        }
        Reply(verdict)
    }

    pub fn start(&self, kind: StartKind) -> Reply {
        self.send(EventKind::Start(kind))
    }

    pub fn say(&self, text: &str) -> Reply {
        self.send(EventKind::Message(typed(text)))
    }

    pub fn tries(&self, command: &str) -> Reply {
        self.send(EventKind::BeforeCall(shell(command)))
    }

    pub fn ended(&self, command: &str, succeeded: bool) -> Reply {
        self.send(EventKind::AfterCall(CallResult {
            call: shell(command),
            succeeded: Some(succeeded),
        }))
    }

    /// A call that must be let through, and then succeeds.
    #[track_caller]
    pub fn does(&self, command: &str) -> Reply {
        let tried = self.tries(command);
        assert!(tried.passed(), "{command}: {}", tried.heard());
        self.ended(command, true)
    }

    pub fn stop(&self, again: bool) -> Reply {
        self.send(EventKind::Stop(again))
    }

    pub fn submit(&self, review: &str, entries: Value) -> Reply {
        self.send(EventKind::BeforeCall(submission(review, &entries)))
    }

    /// The user says `text`, and the agent reviews it with these entries.
    pub fn review(&self, text: &str, entries: Value) -> Reply {
        self.submit(&self.say(text).review(), entries)
    }

    /// The user states a constraint, and the agent records it with one rule.
    pub fn bind(&self, text: &str, rule: Value) -> Reply {
        let mut entry = add(&format!("c{}", self.constraints().len() + 1), text);
        entry["rules"] = json!([rule]);
        let reply = self.review(text, json!([entry]));
        assert!(reply.recorded(), "{}", reply.heard());
        reply
    }

    pub fn status(&self) -> SessionStatus {
        self.host.status(Some(&self.event.session)).sessions.remove(0)
    }

    pub fn constraints(&self) -> Vec<String> {
        self.status().constraints.into_iter().map(|constraint| constraint.text).collect()
    }
}

#[derive(Debug)]
pub struct Reply(pub Verdict);

impl Reply {
    pub fn passed(&self) -> bool {
        matches!(self.0.decision, Decision::Pass)
    }

    /// Whether the call was denied with a reason that contains these words. A test must say which
    /// denial it expects, or the gate could satisfy the test of a rule.
    pub fn denied_for(&self, words: &str) -> bool {
        assert!(!words.trim().is_empty(), "name the reason");
        matches!(&self.0.decision, Decision::Deny(reason) if reason.contains(words))
    }

    /// Whether the call was denied because a review is open.
    pub fn gated(&self) -> bool {
        self.denied_for("is paused: the user's latest message has not been checked")
    }

    /// Whether the call was denied because it breaks the constraint with this id.
    pub fn stopped_by(&self, id: &str) -> bool {
        let is_for_a_rule = self.denied_for("breaks a constraint")
            || self.denied_for("requires the user's approval");
        is_for_a_rule
            && [". ", "\n"].iter().any(|before| self.denied_for(&format!("{before}{id}: ")))
    }

    /// Whether the call was denied so that the model reads the restored constraints first.
    pub fn awaits_restore(&self) -> bool {
        self.denied_for("so that you read the above first")
    }

    pub fn recorded(&self) -> bool {
        matches!(self.0.decision, Decision::Substitute(_))
    }

    pub fn blocked(&self) -> bool {
        matches!(self.0.decision, Decision::KeepGoing(_))
    }

    /// All that the model is given.
    pub fn heard(&self) -> String {
        let reason = match &self.0.decision {
            Decision::Deny(reason) | Decision::KeepGoing(reason) | Decision::Ask(reason) => reason,
            _ => "",
        };
        format!("{}{reason}", self.0.context.as_deref().unwrap_or_default())
    }

    /// All that the user is shown.
    pub fn shown(&self) -> String {
        let reason = if let Decision::Withhold(reason) = &self.0.decision { reason } else { "" };
        format!("{}{reason}", self.0.notice.as_deref().unwrap_or_default())
    }

    /// The last review id that the model was told to submit.
    pub fn review(&self) -> String {
        let heard = self.heard();
        let (_, rest) = heard
            .rsplit_once("intent-review submit r")
            .unwrap_or_else(|| panic!("no review in {self:?}"));
        format!("r{}", rest.split_whitespace().next().unwrap())
    }
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{}", text.as_ref());
}
