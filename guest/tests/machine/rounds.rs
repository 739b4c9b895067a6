//! A decision keeps what it has parsed from one round of questions to the next. What someone else
//! saves in between must count all the same.

use crate::adopting::adopted;
use crate::support::*;
use intent_review_guest::wit::hooks::Progress;
use intent_review_guest::wit::types::{Answer, Question, Situation};

/// Decides `event`, and runs `meanwhile` after the round with this number. Returns whether that round
/// ended in questions.
fn interrupt(host: &Host, event: &Event, round: usize, meanwhile: impl Fn()) -> bool {
    let (now, user_key) = (host.now.get(), host.user_key.borrow().clone());
    let mut situation =
        Situation { now, project_root: ROOT.into(), user_key, answers: vec![], last_round: false };
    let mut rounds = 0;
    while let Progress::Questions(questions) =
        intent_review_guest::decide(&host.folder, &situation, event)
    {
        for Question { key, need } in questions {
            situation.answers.push(Answer { key, fact: host.fact(&need) });
        }
        if rounds == round {
            meanwhile();
        }
        rounds += 1;
    }
    round < rounds
}

#[test]
fn a_constraint_that_is_added_between_two_rounds_is_not_lost() {
    for (pin, id) in [(false, "u1"), (true, "p1")] {
        let was_interrupted = |round: &usize| {
            let host = adopted();
            let agent = host.started("s");
            agent.review("Hello", json!([]));
            let add = by_user("Never commit", &[command_rule("git commit", "deny")], pin);
            let start = agent.event(EventKind::Start(StartKind::Compacted));
            let run = || drop(host.run_on(&host.folder, Some("s"), &add).unwrap());
            let has_run = interrupt(&host, &start, *round, run);
            let reply = agent.tries("git commit");
            assert_eq!(reply.stopped_by(id), has_run, "round {round}: {:?}", reply.0);
            has_run
        };
        // The first round only asks, so there must be a second for anything to be carried over.
        assert!((0..).take_while(was_interrupted).count() >= 2);
    }
}
