//! Recurring duties.

use crate::support::*;
use crate::tasks::{answer, assign};

pub const PROMPT: &str = "의존성을 점검해 줘";

pub fn weekly(name: &str, last_run: Option<u64>) -> Command {
    Command::AddDuty(NewDuty {
        name: name.into(),
        prompt: PROMPT.into(),
        every: "7d".into(),
        retry: None,
        last_run,
        headless: false,
    })
}

fn with_due_duty() -> Host {
    let host = Host::new();
    host.run(weekly("audit", None)).unwrap();
    host
}

#[test]
fn a_due_duty_is_silent_until_it_blocks_one_stop() {
    let host = with_due_duty();
    let agent = host.agent("s");
    assert_lacks(
        agent.start(StartKind::Fresh).heard() + &agent.review("hi", json!([])).heard(),
        PROMPT,
    );
    assert_has(agent.stop(false).heard(), PROMPT);
    assert!(agent.stop(true).passed());
    host.pass(2 * DAY);
    assert!(agent.stop(false).passed(), "once per session, even if ignored");
}

#[test]
fn an_unfinished_duty_fires_in_a_later_session_after_the_retry_time() {
    let host = with_due_duty();
    let (first, second) = (host.started("first"), host.started("second"));
    assert!(first.stop(false).blocked() && second.stop(false).passed());
    host.pass(12 * HOUR);
    assert!(second.stop(false).blocked());
    assert_eq!(host.status(None).duties[0].unfinished, 2);
    assert!(
        second.tries("intent-review duty done audit 2020-01-01").denied_for("only the duty's name")
    );
    assert!(second.tries("intent-review duty done audit").recorded());
    let done = host.now.get();
    assert_eq!(host.status(None).duties[0].last_completed, Some(done));
    host.pass(6 * DAY);
    assert!(first.stop(false).passed());
    host.pass(DAY);
    assert!(first.stop(false).blocked());
}

#[test]
fn a_duty_waits_in_plan_mode_under_read_only_when_headless_and_when_snoozed() {
    let host = with_due_duty();
    let (mut planning, mut headless, reviewing) =
        (host.started("a"), host.started("b"), host.started("c"));
    (planning.event.planning, headless.event.harness.attended) = (true, false);
    reviewing.bind("review only", json!({"kind": "read-only"}));
    assert!([planning, headless, reviewing].iter().all(|agent| agent.stop(false).passed()));
    host.run(Command::SnoozeDuty(("audit".into(), Some("2h".into())))).unwrap();
    assert!(host.started("d").stop(false).passed());
    host.pass(2 * HOUR);
    assert!(host.started("e").stop(false).blocked());
}

#[test]
fn a_time_written_by_a_wrong_clock_does_not_silence_a_duty() {
    let host = Host::new();
    let today = host.now.get();
    host.run(weekly("audit", Some(today - DAY))).unwrap();
    assert!(host.started("s").stop(false).passed());
    host.pass(3650 * DAY);
    host.run(Command::CompleteDuty("audit".into())).unwrap();
    host.now.set(today);
    assert!(host.started("t").stop(false).blocked());
}

#[test]
fn a_review_a_response_and_a_duty_all_get_through_one_turns_end() {
    let host = with_due_duty();
    let agent = host.started("s");
    assign(&agent, "Which region?");
    agent.say("an unreviewed message");
    answer(&host, 1, "Seoul", false).unwrap();
    let heard = agent.stop(false).heard() + &agent.stop(true).heard();
    for part in ["an unreviewed message", "Seoul", PROMPT] {
        assert_has(&heard, part);
    }
    assert!(agent.stop(true).passed());
}

#[test]
fn no_turn_is_blocked_more_than_three_times() {
    let host = Host::new();
    let agent = host.started("s");
    let stop_after_a_message = |round| {
        agent.say("steering");
        agent.stop(round > 0).blocked()
    };
    assert_eq!([0, 1, 2, 3].map(stop_after_a_message), [true, true, true, false]);
}
