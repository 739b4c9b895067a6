//! A host that knows only the first release's WIT, running the current component.
//!
//! It shares no code with the real host.
#![allow(unsafe_code, reason = "wasmtime's generated bindings need it")]

mod memory;

use super::sha256;
use crate::rig::{Rig, files, no_push};
use exports::intent_review::core::commands::{self, Command, Report};
use exports::intent_review::core::hooks::{
    self, Decision, Event, EventKind, Harness, IdleState, Message, Origin, StartKind,
};
use exports::intent_review::core::types::{Action, Answer, Call, Fact, ShellCommand, Situation};
use memory::Memory;
use serde_json::json;
use std::fs;
use std::path::Path;
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine, OptLevel, Store};

wasmtime::component::bindgen!({
    path: "tests/released/0.1.0/wit",
    world: "intent-review:core/review",
    with: {
        "wasi:filesystem/types.descriptor": memory::Opened,
        "wasi:filesystem/types.directory-entry-stream": memory::Listing,
    },
});

#[test]
fn the_released_wit_is_as_it_was_released() {
    let hash = |folder: &str| {
        let files = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        sha256(files.iter().flat_map(|file| fs::read(file).unwrap()).collect::<Vec<_>>())
    };
    assert_eq!(
        hash("tests/released/0.1.0/wit"),
        "bb1e12a2f20147306de8ad8feb013f8a22d21e61d82fa8c468d8ea39120c2742",
        "the first release's WIT never changes"
    );
    assert_eq!(
        hash("../wit/released"),
        "87442202eaf2cf1378ff6d9117bd6bbe058e40bdda870fadbdc0351ffefc21a3",
        "wit/released changes only at a release, and this hash with it"
    );
}

#[test]
fn a_host_built_against_the_first_release_runs_the_current_component() {
    let mut host = Host::new();
    host.decide(EventKind::Start(StartKind::Fresh));
    let text = "Never push".to_owned();
    host.decide(EventKind::Message(Message {
        text,
        origin: Origin::Typed,
        turn: None,
        question: None,
    }));
    let review = host.session().pending_review.unwrap();
    assert!(matches!(host.shell("touch a"), Decision::Deny(reason) if reason.contains(&review)));

    let changes = json!([{"op": "add", "id": "c1", "text": "Never push", "source_quote": "Never push", "rules": [no_push()]}]);
    let submitted = host.shell(&format!("intent-review submit {review} <<'EOF'\n{changes}\nEOF"));
    assert!(matches!(submitted, Decision::Substitute(_)), "{submitted:?}");
    assert!(matches!(host.shell("touch a"), Decision::Pass));
    assert!(
        matches!(host.shell("git push"), Decision::Deny(reason) if reason.contains("Never push"))
    );
    assert_eq!(host.session().constraints[0].id, "c1");

    let restored = host.decide(EventKind::Start(StartKind::Compacted));
    assert!(restored.context.unwrap().contains("Never push"));
    let idle = host.component.intent_review_core_hooks().call_idle(&mut host.store, "s", NOW);
    assert!(matches!(idle.unwrap(), IdleState::Over));
}

const NOW: u64 = 1_800_000_000_000;

struct Host {
    store: Store<Memory>,
    component: Review,
}

impl Host {
    fn new() -> Self {
        let rig = Rig::new();
        rig.ok(&["component", "export", "out"]);
        let engine = Engine::new(Config::new().cranelift_opt_level(OptLevel::None)).unwrap();
        let wasm =
            Component::from_file(&engine, rig.project.join("out/intent-review.wasm")).unwrap();
        let mut linker = Linker::new(&engine);
        Review::add_to_linker::<_, HasSelf<_>>(&mut linker, |memory| memory).unwrap();
        let mut store = Store::new(&engine, Memory::default());
        let component = Review::instantiate(&mut store, &wasm, &linker).unwrap();
        Self { store, component }
    }

    /// Answers every question with `unavailable`, which the WIT always allows.
    fn decide(&mut self, kind: EventKind) -> hooks::Verdict {
        let harness = Harness {
            name: "old".into(),
            attended: true,
            can_ask: false,
            reports_batches: false,
            scratch_folders: vec![],
            home: None,
        };
        let event = Event {
            session: "s".into(),
            agent: None,
            harness,
            room: 100_000,
            planning: false,
            kind,
        };
        let mut situation = situation(false);
        for _ in 0..64 {
            let hooks = self.component.intent_review_core_hooks();
            match hooks.call_decide(&mut self.store, &situation, &event).unwrap() {
                hooks::Progress::Decided(verdict) => return verdict,
                hooks::Progress::Questions(questions) => situation.answers.extend(
                    questions
                        .into_iter()
                        .map(|asked| Answer { key: asked.key, fact: Fact::Unavailable }),
                ),
            }
        }
        panic!("the WIT promises that 64 rounds are enough")
    }

    fn shell(&mut self, command: &str) -> Decision {
        let action = Action::Shell(ShellCommand { command: command.into(), background: false });
        let call = Call { id: None, tool: "shell".into(), cwd: "/project".into(), action };
        self.decide(EventKind::BeforeCall(call)).decision
    }

    fn session(&mut self) -> commands::SessionStatus {
        let commands = self.component.intent_review_core_commands();
        match commands
            .call_run(&mut self.store, &situation(true), Some("s"), &Command::Status)
            .unwrap()
        {
            commands::Progress::Reported(Report::Status(mut status)) => status.sessions.remove(0),
            other => panic!("{other:?}"),
        }
    }
}

fn situation(last_round: bool) -> Situation {
    Situation {
        now: NOW,
        project_root: "/project".into(),
        user_key: "key".into(),
        answers: vec![],
        last_round,
    }
}
