//! How the chain of scripts behind a breach is told. What a script does is tested with the rules.

use crate::support::*;

#[test]
fn the_chain_is_in_the_denial_the_log_and_the_answer_of_check() {
    let host = Host::new();
    host.write("package.json", r#"{"scripts": {"release": "tsc && sh scripts/release.sh"}}"#);
    host.write("scripts/release.sh", "set -e\ngit push\n");
    let agent = host.started("s");
    agent.bind("never push", json!({"kind": "command", "commands": ["git push"]}));
    let chain = "runs the script `release` in `package.json`, which runs `scripts/release.sh`, \
                 whose line 2 runs `git push`";

    let denial = agent.tries("npm run release");
    assert!(denial.stopped_by("c1"));
    assert_has(denial.heard(), &format!("`npm run release` {chain}."));

    let log = host.run_on(&host.folder, Some("s"), &Command::Log);
    assert_has(format!("{log:?}"), chain);

    let call = shell("npm run release");
    let trial = Trial { call, rules: Vec::new(), scratch_folders: Vec::new(), home: None };
    assert_has(host.run(Command::Check(trial)).unwrap(), &format!("`npm run release` {chain}."));
}

#[test]
fn a_long_chain_does_not_crowd_out_the_deed() {
    let host = Host::new();
    let name = |at: usize| format!("{}/{at}.sh", "folder".repeat(30));
    (1..8).for_each(|at| host.write(&name(at), &format!("sh {}", name(at + 1))));
    host.write(&name(8), "git push");
    let agent = host.started("s");
    agent.bind("never push", json!({"kind": "command", "commands": ["git push"]}));
    assert_has(
        agent.tries(&format!("sh {}", name(1))).heard(),
        "8.sh`, whose line 1 runs `git push`.",
    );
}
