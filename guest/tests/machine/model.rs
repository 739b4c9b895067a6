//! Seeded random sessions against a simple model, and random input against the parsers.
//! `PROPTEST_CASES` makes a longer run, and `PROPTEST_RNG_SEED` another one.

use crate::duties::{PROMPT, weekly};
use crate::support::*;
use crate::tasks::{answer, assign};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;

pub fn seeded() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        ProptestConfig { rng_seed: RngSeed::Fixed(1), ..config }
    } else {
        config
    }
}

#[derive(Clone, Debug)]
enum Move {
    Say,
    Work,
    /// Which review, whose words to quote, and whether to remove a constraint instead of adding one.
    Submit(Index, Index, bool),
    SubmitLatest,
    Restart(bool),
    EndTurn,
    Assign,
    Respond(bool),
    ClockJumps(i64),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        3 => Just(Move::Say),
        3 => Just(Move::Work),
        4 => any::<(Index, Index, bool)>().prop_map(|(review, quote, remove)| Move::Submit(review, quote, remove)),
        2 => Just(Move::SubmitLatest),
        1 => any::<bool>().prop_map(Move::Restart),
        1 => Just(Move::EndTurn),
        1 => Just(Move::Assign),
        1 => any::<bool>().prop_map(Move::Respond),
        1 => (-1000..1000i64).prop_map(Move::ClockJumps),
    ];
    prop::collection::vec(one, 1..40)
}

#[derive(Default)]
struct Model {
    /// The text that opened each review.
    messages: Vec<String>,
    reviewed: usize,
    constraints: BTreeMap<String, String>,
    open_tasks: Vec<u32>,
    /// Text, and whether it waits for a prompt.
    undelivered: Vec<(String, bool)>,
    duty_fired: usize,
    tasks: u32,
}

impl Model {
    /// Checks that the reply holds exactly the responses that are due, each once.
    fn deliver(&mut self, reply: &Reply, with_prompt: bool) {
        for (text, later) in std::mem::take(&mut self.undelivered) {
            let due = with_prompt || !later;
            assert_eq!(
                reply.heard().matches(&text).count(),
                usize::from(due),
                "{text} in {reply:?}"
            );
            if due { self.messages.push(text) } else { self.undelivered.push((text, later)) }
        }
    }

    fn assert_no_repeat(&self, reply: &Reply) {
        assert!(
            !self
                .messages
                .iter()
                .any(|text| text.starts_with("response") && reply.heard().contains(text)),
            "{reply:?}"
        );
    }

    fn submit(&mut self, agent: &Agent, review: usize, quote: usize, remove: bool, step: usize) {
        let (words, target) = (
            self.messages[quote].clone(),
            self.constraints.keys().next().filter(|_| remove).cloned(),
        );
        let id = target.clone().unwrap_or(format!("c{step}"));
        let entry = if target.is_some() {
            json!({"op": "remove", "id": id, "source_quote": words})
        } else {
            add(&id, &words)
        };
        let recorded = agent
            .submit(&format!("r{}-{}", review + 1, agent.status().tag), json!([entry]))
            .recorded();
        let covered = (self.reviewed..=review).contains(&quote);
        assert!(recorded || !covered, "a good submission was refused");
        let is_latest = quote + 1 == self.messages.len();
        // A constraint's text is the message that set it.
        let lifts_another = is_latest && self.constraints.get(&id) != Some(&words);
        assert!(
            !recorded || covered || quote < self.reviewed && (target.is_none() || lifts_another),
            "a change went through without its quote"
        );
        if recorded {
            self.reviewed = self.reviewed.max(review + 1);
            if target.is_some() {
                self.constraints.remove(&id)
            } else {
                self.constraints.insert(id, words)
            };
        }
    }

    fn play(&mut self, agent: &Agent, next: &Move, step: usize) {
        let host = agent.host;
        match next {
            Move::Say => {
                let text = format!("메시지 {step}.");
                let reply = agent.say(&text);
                self.assert_no_repeat(&reply);
                self.deliver(&reply, true);
                self.messages.push(text);
            }
            Move::Work => {
                let reply = agent.tries("make");
                self.assert_no_repeat(&reply);
                self.deliver(&reply, false);
                assert_eq!(reply.passed(), self.reviewed == self.messages.len(), "{reply:?}");
            }
            Move::Submit(review, quote, remove) if !self.messages.is_empty() => {
                self.submit(
                    agent,
                    review.index(self.messages.len()),
                    quote.index(self.messages.len()),
                    *remove,
                    step,
                );
            }
            Move::SubmitLatest if !self.messages.is_empty() => {
                self.submit(agent, self.messages.len() - 1, self.messages.len() - 1, false, step);
            }
            Move::Restart(resume) => {
                let heard = agent
                    .start(if *resume { StartKind::Resumed } else { StartKind::Compacted })
                    .heard();
                self.constraints
                    .values()
                    .chain(&self.messages[self.reviewed..])
                    .for_each(|text| assert_has(&heard, text));
            }
            Move::EndTurn => {
                let passes = |round| {
                    let reply = agent.stop(round > 0);
                    self.assert_no_repeat(&reply);
                    self.deliver(&reply, false);
                    self.duty_fired += reply.heard().matches(PROMPT).count();
                    reply.passed()
                };
                assert!((0..4).any(passes), "the turn does not end");
                assert_eq!(self.duty_fired, 1);
            }
            Move::Assign if self.open_tasks.len() < 5 => {
                assert!(assign(agent, &format!("task {step}")).recorded());
                self.tasks += 1;
                self.open_tasks.push(self.tasks);
            }
            Move::Respond(later) if !self.open_tasks.is_empty() => {
                let text = format!("response {step}.");
                answer(host, self.open_tasks.remove(0), &text, *later).unwrap();
                self.undelivered.push((text, *later));
            }
            Move::ClockJumps(hours) => {
                host.now.set(host.now.get().saturating_add_signed(hours * HOUR as i64))
            }
            _ => {}
        }
        let stored = agent
            .status()
            .constraints
            .into_iter()
            .map(|constraint| (constraint.id, constraint.text));
        assert_eq!(stored.collect::<BTreeMap<_, _>>(), self.constraints);
    }
}

fn json_values() -> impl Strategy<Value = Value> {
    let words = "op|id|text|source_quote|rules|kind|paths|pattern|command|commands|add|replace|remove|approve|content|protect-path|c1|use tabs|\\PC{0,6}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        prop_oneof![Just(0), Just(u64::from(u32::MAX)), Just(u64::MAX)].prop_map(Value::from),
        words.prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 16, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((words, inner), 0..5)
                .prop_map(|pairs| pairs.into_iter().collect()),
        ]
    })
}

/// Replaces one value somewhere in the tree.
fn mutate(tree: &mut Value, way: &[Index], with: Value) {
    let child = way.first().and_then(|step| match &mut *tree {
        Value::Array(items) if !items.is_empty() => Some(format!("/{}", step.index(items.len()))),
        Value::Object(map) if !map.is_empty() => {
            map.keys().nth(step.index(map.len())).map(|key| format!("/{key}"))
        }
        _ => None,
    });
    match child.and_then(|pointer| tree.pointer_mut(&pointer)) {
        Some(child) => mutate(child, &way[1..], with),
        None => *tree = with,
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn random_sessions_keep_to_the_model(moves in moves()) {
        let host = Host::new();
        host.run(weekly("audit", None)).unwrap();
        let (agent, mut model) = (host.started("s"), Model::default());
        for (step, next) in moves.iter().enumerate() {
            model.play(&agent, next, step);
        }
    }

    #[test]
    fn any_submission_applies_whole_or_not_at_all(way in any::<[Index; 5]>(), depth in 1..=5usize, value in json_values()) {
        let host = Host::new();
        let agent = host.started("s");
        let mut entries = json!([add("c1", "use tabs"), add("c2", "use tabs")]);
        entries[1]["rules"] = json!([{"kind": "content", "pattern": "a+", "paths": ["src/"]}]);
        mutate(&mut entries, &way[..depth], value);
        let reply = agent.review("use tabs", entries);
        prop_assert!(reply.recorded() || reply.denied_for("Review rejected"));
        prop_assert_eq!(agent.constraints().len(), if reply.recorded() { 2 } else { 0 });
        prop_assert_eq!(agent.status().pending_review.is_none(), reply.recorded());
    }

    #[test]
    fn no_edit_of_a_stored_file_panics_swallows_a_prompt_or_stops_pause(
        file in any::<Index>(), way in any::<[Index; 4]>(), depth in 1..=4usize, value in json_values(), cut in any::<Option<Index>>(),
    ) {
        let host = Host::new();
        let files: serde_json::Map<String, Value> = serde_json::from_str(include_str!("../stored/format-1.json")).unwrap();
        let chosen = file.index(files.len());
        for (number, (path, contents)) in files.into_iter().enumerate() {
            let mut bytes = contents.as_str().unwrap().as_bytes().to_vec();
            if let (true, Ok(mut tree)) = (number == chosen, serde_json::from_slice(&bytes)) {
                mutate(&mut tree, &way[..depth], value.clone());
                bytes = tree.to_string().into_bytes();
            }
            if let Some(cut) = cut.filter(|_| number == chosen && !bytes.is_empty() && depth == 1) {
                bytes.truncate(cut.index(bytes.len()));
            }
            host.folder.put(&path, bytes);
        }
        let agent = host.agent("stored");
        prop_assert!(agent.start(StartKind::Resumed).passed() && agent.say("hello").passed());
        agent.tries("python clean.py");
        assign(&agent, "a task");
        prop_assert!((0..4).any(|round| agent.stop(round > 0).passed()));
        for command in [Command::Status, Command::Log, Command::Undo, Command::Gc] {
            let _ = host.run(command);
        }
        agent.say("intent-review pause");
        prop_assert!(agent.tries("git push").passed());
    }
}
