//! The main component's sandbox, tried with a stand-in that does as it is told.

use super::{PROBE, assert_has};
use crate::rig::Rig;
use intent_review::wit::hooks::{Event, EventKind, Harness, Message, Origin};
use intent_review::{DataDir, Runtime};
use std::fs;
use std::os::unix::fs::symlink;

fn probe(rig: &Rig) -> impl Fn(&str) -> String {
    let runtime =
        Runtime::with_component(DataDir::at(&rig.data), &fs::read(&*PROBE).unwrap()).unwrap();
    let root = rig.project.clone();
    move |order| {
        let name = "probe".into();
        let harness = Harness {
            name,
            attended: false,
            can_ask: false,
            reports_batches: false,
            scratch_folders: vec![],
            home: None,
        };
        let kind = EventKind::Message(Message {
            text: order.into(),
            origin: Origin::Typed,
            turn: None,
            question: None,
        });
        let event =
            Event { session: "s".into(), agent: None, harness, room: 1000, planning: false, kind };
        match runtime.open(&root).unwrap().decide(&event) {
            Ok(verdict) => verdict.context.unwrap(),
            Err(error) => format!("{error:#}"),
        }
    }
}

#[test]
fn no_path_leads_outside_the_state_folder() {
    // An order's words are split at spaces.
    let rig = Rig::within(&std::env::temp_dir(), "project");
    let (order, outside) = (probe(&rig), rig.project.join("outside"));
    fs::create_dir_all(outside.join("empty")).unwrap();
    fs::write(outside.join("secret"), "secret").unwrap();
    assert_eq!(
        ["preopens", "mkdir inner", "write own", "read own"].map(&order),
        ["done 1", "done ", "done ", "done written"]
    );
    let outside_text = outside.to_str().unwrap();
    for (link, target) in [
        ("to-file", "../outside/secret"),
        ("to-nothing", "../outside/new"),
        ("to-folder", "../outside"),
        ("to-absolute", outside_text),
        ("inner/up", "../.."),
    ] {
        symlink(target, rig.state().join(link)).unwrap();
    }

    for escape in include_str!("../../../../tests/embed/probe/escapes.txt").lines() {
        assert_eq!(
            order(&escape.replace("{outside}", outside_text)),
            "refused not-permitted",
            "{escape}"
        );
    }

    assert_eq!(fs::read_dir(&outside).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(outside.join("secret")).unwrap(), "secret");
}

#[test]
fn a_state_folder_that_is_a_symlink_is_refused() {
    let rig = Rig::new();
    symlink(rig.folder("elsewhere"), rig.state()).unwrap();
    assert_has(&probe(&rig)("write a"), &["symbolic link"]);
}

#[test]
fn an_endless_loop_and_a_runaway_allocation_are_stopped_and_the_next_call_works() {
    let rig = Rig::new();
    let order = probe(&rig);
    assert_has(&order("spin"), &["out of fuel"]);
    assert_has(&order("allocate"), &["was stopped", "memory"]);
    assert_eq!(order("write own"), "done ");
}
