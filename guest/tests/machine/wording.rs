//! Snapshots of what people and models read. After a deliberate change of wording, run the tests
//! with `INSTA_UPDATE=always` and read the difference before you commit it.

use crate::duties::weekly;
use crate::support::*;
use crate::tasks::{answer, assign};
use intent_review_guest::wit::types::{Level, Ruling};

/// Everything that was said in one test, step by step.
#[derive(Default)]
struct Transcript(String);

impl Transcript {
    fn reply(&mut self, step: &str, reply: Reply) -> Reply {
        let Verdict { decision, context, notice, alert } = &reply.0;
        let (name, text) = match decision {
            Decision::Pass => ("pass", None),
            Decision::Deny(text) => ("deny", Some(text)),
            Decision::Ask(text) => ("ask", Some(text)),
            Decision::Substitute(text) => ("substitute", Some(text)),
            Decision::KeepGoing(text) => ("keep going", Some(text)),
            Decision::Withhold(text) => ("withhold", Some(text)),
        };
        self.0 += &format!("\n## {step}\n");
        let parts = [
            (name, text),
            ("context", context.as_ref()),
            ("notice", notice.as_ref()),
            ("alert", alert.as_ref()),
        ];
        for (label, text) in parts {
            self.0.extend(text.map(|text| format!("[{label}]\n{text}\n")));
        }
        reply
    }

    fn tries(&mut self, agent: &Agent, command: &str) -> Reply {
        self.reply(command, agent.tries(command))
    }

    fn command(&mut self, host: &Host, step: &str, command: Command) {
        let text = match host.run(command) {
            Ok(text) => format!("[done]\n{text}"),
            Err(text) => format!("[refused]\n{text}"),
        };
        self.0 += &format!("\n## {step}\n{text}\n");
    }

    fn log(&mut self, host: &Host, session: &str) {
        let Ok(Report::Log(entries)) = host.run_on(&host.folder, Some(session), &Command::Log)
        else {
            panic!("no log")
        };
        self.0 += "\n## log\n";
        self.0.extend(entries.iter().map(|entry| format!("{}: {}\n", entry.kind, entry.detail)));
    }
}

#[test]
fn briefs_and_the_gate() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let agent = host.agent("s");
    out.reply("the session starts", agent.start(StartKind::Fresh));
    out.reply("a message", agent.say("원본은 건드리지 마"));
    let review = out.reply("a second message", agent.say("use tabs for now")).review();
    out.tries(&agent, "ls");
    agent.tries("ls");
    out.reply("the third denial", agent.tries("ls"));
    out.reply("a stop", agent.stop(false));
    let entries = json!([
        {"op": "add", "id": "c1", "text": "Keep data/", "source_quote": "원본은 건드리지 마",
         "rules": [{"kind": "protect-path", "paths": ["data/"]}]},
        {"op": "add", "id": "c2", "text": "use tabs", "source_quote": "use tabs",
         "strength": "prefer", "until": "turn"},
    ]);
    out.reply("the submission", agent.submit(&review, entries));
    out.reply("a subagent starts", agent.subagent("a").start(StartKind::Fresh));
    assign(&agent, "Which region?");
    let review = agent.say("go on").review();
    out.reply("a compaction", agent.start(StartKind::Compacted));
    agent.submit(&review, json!([]));
    out.reply("the turn ends", agent.stop(false));
    out.reply("the subagent's next call", agent.subagent("a").tries("ls"));
    let mut mute = agent.clone();
    mute.event.room = 0;
    mute.start(StartKind::Compacted);
    out.reply("a call before the restore arrived", agent.tries("make"));
    out.reply("the call beside it", agent.tries("make test"));
    out.log(&host, "s");
    insta::assert_snapshot!(out.0);
}

#[test]
fn submissions() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let agent = host.started("s");
    host.run(by_user("Never push", &[], false)).unwrap();
    let first = agent.say("use tabs, don't push").review();
    for command in [
        "intent-review submit".to_owned(),
        "intent-review submit r9".to_owned(),
        "intent-review submit r1-xyz".to_owned(),
        format!("intent-review submit {first} '[{{'"),
        format!("cd x && intent-review submit {first}"),
        format!("intent-review submit {first} '{}'", json!([add("c1", "don't push")])),
    ] {
        out.tries(&agent, &command);
    }
    let faulty = json!([
        "text",
        {"op": "drop"},
        {"op": "add", "id": "c1", "text": "x", "source_quote": "use tabs", "strenght": "must"},
        {"op": "add", "id": "c1", "text": "x", "source_quote": "use tabs", "strength": "high"},
        {"op": "add", "id": "c 1", "text": "x", "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "text": 3, "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "text": " ", "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "text": "x".repeat(2001), "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "text": "x"},
        add("c1", "use spaces"),
        add("u1", "use tabs"),
        {"op": "remove", "id": "u1", "source_quote": "use tabs"},
        {"op": "remove", "id": "c9", "source_quote": "use tabs"},
        {"op": "approve", "id": "a9", "source_quote": "use tabs"},
        {"op": "add", "id": "c1", "text": "x", "source_quote": "use tabs", "rules": {"kind": "tool"}},
    ]);
    out.reply("faulty entries", agent.submit(&first, faulty));
    out.reply("a subagent submits", agent.subagent("a").submit(&first, json!([])));
    let second = agent.say("spaces are fine").review();
    out.reply("an earlier review", agent.submit(&first, json!([add("c1", "use tabs")])));
    out.reply("a used review", agent.submit(&first, json!([])));
    let entries = json!([
        {"op": "replace", "id": "c1", "text": "Any indent", "source_quote": "spaces are fine"},
        {"op": "remove", "id": "c1", "source_quote": "spaces are fine"},
    ]);
    out.reply("a change and a removal", agent.submit(&second, entries));
    out.reply("the same review again", agent.submit(&second, json!([])));
    insta::assert_snapshot!(out.0);
}

#[test]
fn denials_and_approvals() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let mut agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    agent.bind("ask before you commit", command_rule("git commit", "ask"));
    agent.bind("avoid apt", command_rule("apt", "warn"));
    out.command(
        &host,
        "constraint add",
        by_user("No deploys", &[command_rule("deploy", "deny")], false),
    );
    for command in ["git push", "git commit -m x", "apt update", "deploy", "intent-review pause"] {
        out.tries(&agent, command);
    }
    out.reply("too large", agent.tries(&format!("{}ls{}", "$(".repeat(300), ")".repeat(300))));
    out.command(&host, "approve, with two waiting", Command::Approve(None));
    out.command(&host, "approve a9", Command::Approve(Some("a9".into())));
    out.command(&host, "approve a2", Command::Approve(Some("a2".into())));
    out.tries(&agent, "git commit -m x");
    let approval = json!([{"op": "approve", "id": "a1", "source_quote": "push it"}]);
    out.reply("approved in chat", agent.review("push it", approval));
    agent.event.harness.can_ask = true;
    out.reply("the harness can ask", agent.tries("git commit -m y"));
    agent.bind("follow the policy", json!({"kind": "policy", "name": "p"}));
    out.reply("the host runs no policies", agent.tries("make"));
    host.answer("Policy", Fact::Failed("it ran out of fuel".into()));
    out.reply("the policy fails", agent.tries("make"));
    host.answer("Policy", Fact::Ruling(Ruling { level: Level::Deny, reason: "too late".into() }));
    out.reply("the policy objects", agent.tries("make"));
    out.log(&host, "s");
    insta::assert_snapshot!(out.0);
}

#[test]
fn permission_and_the_end_of_a_turn() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let agent = host.started("s");
    agent.bind("never commit without asking", command_rule("git commit", "deny"));
    out.tries(&agent, "git commit -m x");
    let allow = entry("allow", "c1", "ok commit it", json!({"commands": ["git commit"]}));
    out.reply("the user allows it", agent.review("ok commit it", allow));
    let review = out.reply("their next message", agent.say("thanks")).review();
    out.reply("a mend", agent.submit(&review, json!([{"op": "mend", "id": "c1", "rules": []}])));
    out.command(&host, "approve a2", Command::Approve(Some("a2".into())));
    let rule = json!({"kind": "before-stop", "run": ["npm test"], "changed": ["CHANGELOG.md"]});
    out.reply("a rule for the stop", agent.bind("test it and log it before you finish", rule));
    agent.does("touch app.js");
    out.reply("a stop", agent.stop(false));
    agent.ended("npm test", false);
    out.reply("the next stop", agent.stop(true));
    insta::assert_snapshot!(out.0);
}

#[test]
fn protected_files() {
    let (host, mut out) = (Host::new(), Transcript::default());
    host.write("data/a b.csv", "a");
    host.write("data/gone.csv", "b");
    let agent = host.started("s");
    agent.bind("keep data", json!({"kind": "protect-path", "paths": ["data/"]}));
    agent.tries("python clean.py");
    host.write("data/a b.csv", "ruined");
    host.write("data/new.csv", "new");
    host.files.borrow_mut().remove("data/gone.csv");
    out.reply("a script changes files", agent.ended("python clean.py", true));
    for path in ["data/a b.csv", "data/a b.csv", "data/gone.csv", "README.md"] {
        out.command(&host, &format!("restore {path}"), Command::Restore(format!("{ROOT}/{path}")));
    }
    out.tries(&agent, "python clean.py &");
    host.answer("KeepCopy", Fact::Failed("it is larger than 64 MiB".into()));
    host.write("data/gone.csv", "ruined");
    out.reply("a background job changed a file", agent.stop(false));
    insta::assert_snapshot!(out.0);
}

#[test]
fn tasks_and_duties() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let agent = host.started("s");
    for arguments in [
        "list",
        "assign --kind answer --title 'Which key?' --why 'The deploy needs it.'",
        "assign --kind answer --title 'which key?' --why Again.",
        "assign --kind choose --title Region --why 'Pick one.' --option Seoul --option Tokyo",
        "assign --kind do --title 'Sign in' --why 'Only you can.'",
        "assign --kind do --title T",
        "assign --kind wish --title T --why W",
        "assign --kind do --title T --why W --option O",
        "assign --kind do --title Two words",
        "withdraw 9",
        "withdraw 3",
    ] {
        out.tries(&agent, &format!("intent-review task {arguments}"));
    }
    let respond = |task, response| Command::Respond(TaskResponse { task, response, later: false });
    out.command(&host, "task done 2", respond(2, Response::Done));
    out.command(&host, "task choose 2 3", respond(2, Response::Choose(3)));
    out.command(&host, "task choose 1 1", respond(1, Response::Choose(1)));
    out.command(&host, "task done 9", respond(9, Response::Done));
    let secret = format!("sk-{}", "Ab3".repeat(9));
    out.command(&host, "a secret", respond(1, Response::Answer(secret.clone())));
    out.reply("a secret in chat", agent.say(&format!("Answer to #1: {secret}")));
    out.command(&host, "task choose 2 1", respond(2, Response::Choose(1)));
    out.reply("a stop with a response waiting", agent.stop(false));
    let review = out.reply("an answer in chat", agent.say("Answer to #1: in .env")).review();
    agent.submit(&review, json!([]));
    assign(&agent, "Which day?");
    assign(&agent, "Which hour?");
    answer(&host, 5, "noon", true).unwrap();
    agent.send(EventKind::End);
    let next = host.agent("t");
    out.reply("the next session", next.start(StartKind::Fresh));
    out.command(&host, "duty add", weekly("audit", None));
    out.command(&host, "duty add again", weekly("audit", None));
    out.reply("a stop with a duty due", next.stop(false));
    for arguments in ["", "tidy", "audit"] {
        out.tries(&next, format!("intent-review duty done {arguments}").trim());
    }
    out.command(&host, "duty snooze", Command::SnoozeDuty(("audit".into(), None)));
    out.command(&host, "a bad span", Command::SnoozeDuty(("audit".into(), Some("soon".into()))));
    out.command(&host, "duty done", Command::CompleteDuty("audit".into()));
    out.command(&host, "duty remove", Command::RemoveDuty("audit".into()));
    out.command(&host, "duty remove again", Command::RemoveDuty("audit".into()));
    insta::assert_snapshot!(out.0);
}

#[test]
fn the_users_commands() {
    let (host, mut out) = (Host::new(), Transcript::default());
    out.command(&host, "before any session", Command::Undo);
    out.command(&host, "trust without a file", Command::Trust);
    let agent = host.started("s");
    out.command(&host, "nothing to undo", Command::Undo);
    out.command(&host, "a faulty rule", by_user("x", &[json!({"kind": "tool"})], false));
    out.command(&host, "an empty text", by_user(" ", &[], false));
    out.command(&host, "add", by_user("Use tabs", &[], false));
    out.command(&host, "remove", Command::RemoveConstraint("u1".into()));
    out.command(&host, "remove again", Command::RemoveConstraint("u1".into()));
    out.command(&host, "undo", Command::Undo);
    out.command(
        &host,
        "add --pin",
        by_user("Never push", &[command_rule("git push", "deny")], true),
    );
    out.command(&host, "undo after a pin", Command::Undo);
    out.command(&host, "pin", Command::PinConstraint("u1".into()));
    out.command(&host, "pin again", Command::PinConstraint("p2".into()));
    out.command(&host, "trust", Command::Trust);
    out.command(&host, "unpin", Command::RemoveConstraint("p2".into()));
    out.tries(&agent, "ls");
    out.command(&host, "keep", Command::KeepConstraints(None));
    out.command(&host, "keep from nowhere", Command::KeepConstraints(Some("zzz".into())));
    out.command(&host, "resume", Command::Resume);
    out.reply("pause in chat", agent.say("intent-review pause"));
    out.command(&host, "pause", Command::Pause);
    out.tries(&agent, "intent-review submit r1");
    out.reply("a paused session resumes", agent.start(StartKind::Resumed));
    out.command(&host, "resume", Command::Resume);
    host.started("t");
    out.command(&host, "two live sessions", Command::Undo);
    out.command(&host, "gc", Command::Gc);
    insta::assert_snapshot!(out.0);
}

#[test]
fn trouble() {
    let (host, mut out) = (Host::new(), Transcript::default());
    let agent = host.started("s");
    agent.bind("never push", command_rule("git push", "deny"));
    for text in ["gate = \"off\"", "gate = off", "gat = 1", "[[duty]]\nname = \"a\""] {
        host.folder.put("config.toml", text);
        out.reply(&format!("config.toml holds {text:?}"), agent.tries("ls"));
    }
    host.configure("max_open_tasks = 1");
    host.folder.remove("config.toml").unwrap();
    out.reply("config.toml is gone", agent.tries("ls"));
    host.folder.put(&host.folder.generations("sessions").pop().unwrap(), "{");
    out.reply("the latest state is damaged", agent.tries("ls"));
    let review = agent.say("hello").review();
    host.folder.with(|folder| folder.changes_left = Some(0));
    out.reply("a message on a full disk", agent.say("hello again"));
    out.reply("a submission on a full disk", agent.submit(&review, json!([])));
    host.folder.with(|folder| folder.changes_left = None);
    for contents in ["{}", r#"{"oldest_reader": 2}"#] {
        host.folder.generations("sessions").iter().for_each(|path| host.folder.put(path, contents));
        out.reply(&format!("every generation holds {contents}"), agent.tries("ls"));
    }
    host.folder.with(|folder| *folder = Default::default());
    host.answer("StateElsewhere", Fact::Flag(true));
    out.reply("the state is gone", agent.tries("ls"));
    agent.review("use tabs", json!([add("c1", "use tabs")]));
    agent.send(EventKind::End);
    host.answer("StateElsewhere", Fact::Unavailable);
    let (cleared, fork) = (host.agent("t"), host.agent("fork"));
    out.reply("a clear", Reply(Verdict { context: None, ..cleared.start(StartKind::Cleared).0 }));
    out.0 += &format!("\n## work goes on after the clear\n{}\n", cleared.tries("make").shown());
    fork.start(StartKind::Forked);
    out.reply("a fork whose parent is not known", fork.stop(false));
    insta::assert_snapshot!(out.0);
}
