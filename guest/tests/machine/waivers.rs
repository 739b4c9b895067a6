//! An event that is waived would have passed, and would have said and changed nothing.

use crate::adopting::{RULES, adopted};
use crate::layers::forbid;
use crate::model::seeded;
use crate::shortcut::{COMMANDS, play};
use crate::support::*;
use intent_review_guest::wit::constraints::Layer;
use intent_review_guest::wit::types::Need;
use intent_review_guest::wit::waivers::{OtherAnswer, Premise, Waiver};
use proptest::prelude::*;
use std::collections::BTreeSet;

/// A waiver, and the files as they were when it was given.
struct Held(Waiver, std::collections::BTreeMap<String, Vec<u8>>);

impl Held {
    fn after(agent: &Agent, kind: EventKind) -> Option<Self> {
        let (_, waiver) = agent.host.decide_and_waive(&agent.event(kind));
        Some(Self(waiver?, agent.host.folder.contents().files))
    }

    fn stands(&self, host: &Host) -> bool {
        self.0.premises.iter().all(|premise| match premise {
            Premise::Folder((path, names)) => {
                let now = host.folder.list(path).unwrap_or_default();
                BTreeSet::from_iter(&now) == BTreeSet::from_iter(names)
            }
            Premise::File(path) => host.folder.read(path).ok().as_ref() == self.1.get(path),
            Premise::Answer(OtherAnswer { name, question, text }) => {
                let fact = host.fact(&Need::Other((name.clone(), question.clone())));
                matches!(fact, Fact::Text(now) if now == *text)
            }
        })
    }
}

fn end_of(command: &str, succeeded: Option<bool>) -> EventKind {
    EventKind::AfterCall(CallResult { call: shell(command), succeeded })
}

#[track_caller]
fn assert_is_idle(agent: &Agent, kind: EventKind) {
    let before = agent.host.folder.contents();
    let reply = agent.send(kind);
    assert!(reply.passed() && reply.heard().is_empty() && reply.shown().is_empty(), "{reply:?}");
    assert!(before == agent.host.folder.contents(), "it changed the state");
}

fn moves(most: usize) -> impl Strategy<Value = Vec<(u8, usize, u8)>> {
    prop::collection::vec((0..28u8, 0..462usize, 0..6u8), 0..most)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: seeded().cases / 8, ..seeded() })]

    #[test]
    fn a_waived_event_has_nothing_to_do(
        calls in prop::collection::vec((moves(5), 0..COMMANDS.len(), moves(3), 0..8u8, any::<Option<bool>>()), 1..8),
    ) {
        let host = adopted();
        host.write("data/a.csv", "original");
        let (main, mut steps) = (host.started("s"), 0..);
        for (before, command, meanwhile, twist, succeeded) in calls {
            let mut play_all = |moves: Vec<_>| moves.into_iter().zip(&mut steps).for_each(|(next, step)| drop(play(&main, next, step)));
            let (agent, command) = (if twist == 0 { main.subagent("4") } else { main.clone() }, COMMANDS[command]);
            play_all(before);
            main.review("go on", json!([]));
            let mut held = Held::after(&agent, EventKind::BeforeCall(shell(command)));
            play_all(meanwhile);
            if twist == 1 {
                host.outside.write("CLAUDE.md", if succeeded.is_some() { "" } else { RULES });
            } else if twist == 2 {
                // This changes only a shelf, and nothing in the project's folder.
                host.amend(&forbid(Layer::Global, &format!("make step{}", host.now.get()))).unwrap();
            }
            if held.as_ref().is_some_and(|it| it.0.end_of_call && it.stands(&host)) {
                assert_is_idle(&agent, end_of(command, succeeded));
            } else {
                held = Held::after(&agent, end_of(command, succeeded)).or(held);
            }
            if held.is_some_and(|it| it.0.calls_done && it.stands(&host)) {
                assert_is_idle(&agent, EventKind::CallsDone(Vec::new()));
            }
        }
    }
}

#[test]
fn the_end_of_a_call_is_waived_unless_a_rule_needs_it() {
    let host = adopted();
    host.write("data/a.csv", "original");
    let agent = host.started("s");
    agent.bind("keep the data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.bind("look first", json!({"kind": "require-before", "commands": ["rm"], "first": "cat"}));
    agent.bind("test it", json!({"kind": "before-stop", "run": ["npm test"]}));
    let waived = |command| {
        let held = Held::after(&agent, EventKind::BeforeCall(shell(command)));
        let held = held.filter(|it| it.stands(&host));
        agent.send(EventKind::CallsDone(Vec::new()));
        held.map_or((false, false), |Held(it, _)| (it.end_of_call, it.calls_done))
    };
    assert_eq!(waived("ls"), (true, true));
    assert_eq!(waived("cat a.py"), (false, true), "its success counts");
    assert_eq!(waived("python fix.py"), (false, false), "it may change any file");
    assert_eq!(waived("git push"), (false, false), "it is denied");
}

#[test]
fn the_end_of_a_call_that_may_change_its_own_script_is_not_waived() {
    let host = Host::new();
    host.write("check.sh", "ls");
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    let is_waived = |command| {
        let held = Held::after(&agent, EventKind::BeforeCall(shell(command)));
        held.is_some_and(|it| it.0.end_of_call)
    };
    assert!(is_waived("cp a b") && !is_waived("cp a b && sh check.sh"));
}
