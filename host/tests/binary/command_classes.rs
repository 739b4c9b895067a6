//! Which commands the agent may run. The component keeps its own list of the user's commands
//! (`tampering.rs` in the rules crate), and these tests keep that list in step with the command line.

use crate::rig::{Rig, command_tree};
use Class::{Agents, Anyones, Users};
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
enum Class {
    /// It loosens a constraint, speaks for the user or changes the installation. The hook denies it.
    Users,
    /// The hook carries it out, and has the harness run a harmless command in its place.
    Agents,
    /// It cannot loosen anything, so the hook lets it run.
    Anyones,
}

/// One valid use of every command. `REVIEW` stands for the id of the open review.
const EXAMPLES: &[(Class, &str)] = &[
    (Agents, "submit REVIEW"),
    (Agents, "task assign --kind do --title Deploy --why Needed"),
    (Agents, "task withdraw 1"),
    (Agents, "task list"),
    (Agents, "duty done audit"),
    (Agents, "restore --all"),
    (Users, "accept"),
    (Users, "answer look ."),
    (Users, "restore --all --session s"),
    (Anyones, "changes --diff"),
    (Users, "init"),
    (Users, "update"),
    (Users, "remove"),
    (Users, "constraint add Anything"),
    (Users, "constraint edit c1 --no-rules"),
    (Users, "constraint remove c1"),
    (Users, "constraint pin c1"),
    (Users, "constraint keep"),
    (Users, "constraint undo"),
    (Users, "approve"),
    (Users, "dismiss --all"),
    (Users, "restore a.csv"),
    (Users, "tasks"),
    (Users, "task done 1"),
    (Users, "task answer 1 Yes"),
    (Users, "task choose 1 2"),
    (Users, "task decline 1 No"),
    (Users, "duty add tidy --every 7d --prompt Tidy"),
    (Users, "duty snooze audit"),
    (Users, "duty remove audit"),
    (Users, "policy add guard guard.wasm"),
    (Users, "policy remove guard"),
    (Users, "pause"),
    (Users, "resume"),
    (Users, "trust"),
    (Users, "adopt"),
    (Users, "gc"),
    (Users, "hook --host claude"),
    (Anyones, "doctor"),
    (Anyones, "status"),
    (Anyones, "audit"),
    (Anyones, "log"),
    (Anyones, "constraint list"),
    (Anyones, "check ls"),
    (Anyones, "duty list"),
    (Anyones, "policy list"),
    (Anyones, "policy test guard ls"),
    (Anyones, "replay events.jsonl --rule RULE"),
    (Anyones, "statusline"),
    (Anyones, "demo"),
    (Anyones, "component compile"),
    (Anyones, "component export out"),
    (Anyones, "completions bash"),
];

/// The command that the program's own parser takes `example` for, such as `["duty", "add"]`.
fn command_of(example: &str) -> Vec<String> {
    let words = ["intent-review"].into_iter().chain(example.split(' '));
    let parsed = intent_review::command_line().try_get_matches_from(words).expect(example);
    let levels = std::iter::successors(parsed.subcommand(), |(_, inner)| inner.subcommand());
    levels.map(|(name, _)| name.to_owned()).collect()
}

#[test]
fn every_command_has_a_class() {
    let classed: BTreeSet<_> = EXAMPLES.iter().map(|(_, example)| command_of(example)).collect();
    for (words, is_leaf) in command_tree() {
        assert!(
            !is_leaf || classed.contains(&words),
            "add `{}` to EXAMPLES, and to the list in tampering.rs if only the user may run it",
            words.join(" ")
        );
    }
}

#[test]
fn no_command_has_a_second_name_that_the_component_would_not_know() {
    let mut commands = vec![intent_review::command_line()];
    while let Some(command) = commands.pop() {
        assert_eq!(command.get_all_aliases().count(), 0, "{}", command.get_name());
        commands.extend(command.get_subcommands().cloned());
    }
}

#[test]
fn the_hook_treats_each_command_as_its_class_says() {
    let rig = Rig::new();
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit"]);
    let agent = rig.session("s");
    let review = agent.say("Hello").review();
    for (class, example) in EXAMPLES {
        let reply = agent.shell(&format!("intent-review {}", example.replace("REVIEW", &review)));
        match class {
            Users => {
                let name = format!("`intent-review {}`", command_of(example).join(" "));
                reply.denies(&name).denies("only the user");
            }
            Agents => assert!(reply.is_recorded(), "{example}: {reply:?}"),
            Anyones => assert_eq!(reply.decision(), "", "{example}: {reply:?}"),
        }
    }
}
