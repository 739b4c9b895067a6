//! A decision keeps what it has parsed from one round of questions to the next. What someone else
//! saves in between must count all the same.

use crate::adopting::{ADOPT, adopted, no_push, with_rules};
use crate::layers::forbid;
use crate::support::*;
use intent_review_guest::wit::constraints::Layer;
use intent_review_guest::wit::hooks::Progress;
use std::cell::Cell;

/// Decides `event`, and runs `meanwhile` after the round with this number. Returns `None` if the
/// decision has no questions in that round.
fn interrupt(host: &Host, event: &Event, round: usize, meanwhile: impl Fn()) -> Option<Reply> {
    let rounds = Cell::new(0);
    let verdict = host.converse(&|| (), |situation| {
        if rounds.replace(rounds.get() + 1) == round + 1 {
            meanwhile();
        }
        match intent_review_guest::decide(&host.folder, situation, event) {
            Progress::Questions(questions) => Err(questions),
            Progress::Decided(verdict) => Ok(verdict),
        }
    });
    (rounds.get() > round + 1).then_some(Reply(verdict))
}

#[test]
fn a_constraint_that_is_added_between_two_rounds_counts_at_once() {
    for (pin, id) in [(false, "u1"), (true, "p1")] {
        let try_round = |round| {
            let host = adopted();
            let agent = host.started("s");
            let add = by_user("Never commit", &[command_rule("git commit", "deny")], pin);
            let start = agent.event(EventKind::Start(StartKind::Compacted));
            let run = || drop(host.run_on(&host.folder, Some("s"), &add).unwrap());
            assert_has(interrupt(&host, &start, round, run)?.heard(), "Never commit");
            assert!(agent.tries("git commit").stopped_by(id), "round {round}");
            Some(())
        };
        // The first round only asks, so there must be a second for anything to be carried over.
        assert!((0..).map_while(try_round).count() >= 2);
    }
}

#[test]
fn an_adoption_that_comes_too_late_to_the_shelf_keeps_what_came_first() {
    let host = with_rules();
    let (agent, other) = (host.started("s"), host.worktree());
    let review = agent.say(ADOPT).review();
    let rival = move || _ = other.amend(&forbid(Layer::Local, "git commit")).unwrap();
    host.outside.rival.replace(Some(Box::new(rival)));
    assert!(agent.submit(&review, json!([no_push()])).recorded());
    assert!(agent.tries("git push").stopped_by("no-push"));
    assert!(agent.tries("git commit").stopped_by("l1"));
}
