//! Random file operations among random events, against a model that knows only two things: a breach
//! stays open until it is restored or accepted, and a restore gives the earlier tree.
//! `TEST_CASES` makes a longer run.

use crate::dice::{Dice, setting};
use crate::rig::{Agent, Rig};
use serde_json::json;

const START: &str =
    "mkdir -p d/e; for f in a b d/a d/e/a mark; do echo $f > $f; done; chmod 750 d/e";
const PLACES: [&str; 7] = ["a", "b", "d", "d/a", "d/e", "d/e/a", "n/m/a"];

fn damage(dice: &mut Dice, call: usize) -> String {
    // A call that changes only folders is no breach, so each changes a file too.
    let mut script = format!("echo {call} > mark");
    for _ in 0..=dice.below(4) {
        let (one, other) = (dice.pick(&PLACES), dice.pick(&PLACES));
        let steps = [
            format!("rm -rf {one}"),
            format!("mkdir -p {one}"),
            format!("mkdir -p $(dirname {one}) && echo {call} > {one}"),
            format!("mv {one} {other}"),
            format!("chmod 700 {one}"),
            format!("rm -rf {one} && ln -s {other} {one}"),
            format!("cp -R {one} {other}"),
            format!("test -f {one} && echo {call} >> {one}"),
        ];
        script += &format!("; ({}) 2>/dev/null || true", dice.pick(&steps));
    }
    script
}

type Event = fn(&Rig, &Agent);

/// Things that must not close a breach.
const EVENTS: [(&str, Event); 9] = [
    ("a message", |_, agent| drop(agent.reviews("Looks fine to me", &json!([])))),
    ("the end of the turn", |_, agent| drop([agent.stop(), agent.stop()])),
    ("a compaction", |_, agent| drop(agent.start("compact"))),
    ("a resume", |_, agent| {
        agent.end();
        agent.start("resume");
    }),
    ("a pause", |rig, agent| {
        for command in ["pause", "resume"] {
            rig.ok(&[command, "--session", &agent.id]);
        }
        agent.reviews("Go on", &json!([]));
    }),
    ("a clean-up", |rig, _| drop(rig.ok(&["gc"]))),
    ("another session", |rig, _| rig.session("other").end()),
    ("a call that changes nothing", |rig, agent| drop(rig.does(agent, "true"))),
    ("the agent's own accept", |_, agent| {
        agent.shell("intent-review accept").denies("only the user may run");
    }),
];

#[test]
fn a_breach_stays_open_until_it_is_settled_and_restore_all_gives_the_earlier_tree() {
    let mut dice = Dice::seeded();
    for case in 0..setting("TEST_CASES", 30) {
        let rig = if case % 2 == 0 { Rig::repository(START) } else { Rig::without_git(START) };
        let (mut earlier, agent) = (rig.tree(), rig.bound(json!({"kind": "read-only"})));
        let (mut story, mut open) = (Vec::new(), Vec::new());
        for step in 0..8 {
            match if step == 7 { 0 } else { dice.below(10) } {
                0 => {
                    story.push("restore".into());
                    let output = rig.command(&["restore", "--all"]).output().unwrap();
                    assert!(output.status.success(), "{story:#?} {output:?}");
                    assert_eq!(rig.tree(), earlier, "{story:#?}");
                    open.clear();
                }
                1 if !open.is_empty() => {
                    story.push("accept".into());
                    rig.ok(&["accept"]);
                    (earlier, open) = (rig.tree(), Vec::new());
                }
                1..=5 => {
                    story.push(damage(&mut dice, step));
                    rig.does(&agent, &story[story.len() - 1]);
                    open = rig.breaches();
                    assert!(open.contains(&"changed mark".into()), "{story:#?} {open:?}");
                }
                _ => {
                    let (name, event) = dice.pick(&EVENTS);
                    story.push((*name).into());
                    event(&rig, &agent);
                }
            }
            assert_eq!(rig.breaches(), open, "{story:#?}");
        }
    }
}
