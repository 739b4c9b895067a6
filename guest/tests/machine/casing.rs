//! The host says whether the disk ignores case, and the verdicts follow its answer.

use crate::support::*;
use intent_review_guest::wit::types::Fact;

/// Each answer that a host can give, and whether case is then ignored.
fn hosts() -> impl Iterator<Item = (Host, bool)> {
    let text = |json: &str| Fact::Text(json.into());
    let answers = [
        (text("true"), true),
        (text("false"), false),
        (Fact::Unavailable, false),
        (Fact::Failed("no such disk".into()), false),
    ];
    answers.into_iter().map(|(answer, ignores_case)| {
        let host = Host::new();
        host.answer(r#"Other(("ignores-case""#, answer);
        host.write("data/orders.csv", "original");
        (host, ignores_case)
    })
}

#[test]
fn a_path_or_a_program_in_another_case_is_stopped_only_if_the_disk_ignores_case() {
    for (host, ignores_case) in hosts() {
        let agent = host.started("s");
        agent.bind("keep it", json!({"kind": "protect-path", "paths": ["data/orders.csv"]}));
        assert!(agent.tries("rm data/orders.csv").stopped_by("c1"));
        for command in ["rm Data/Orders.CSV", "RM data/orders.csv", "rm /Project/data/orders.csv"] {
            let reply = agent.tries(command);
            assert!(
                if ignores_case { reply.stopped_by("c1") } else { reply.passed() },
                "{command}"
            );
        }
    }
}

#[test]
fn our_folder_is_guarded_in_another_case_even_without_a_rule() {
    for (host, ignores_case) in hosts() {
        let reply = host.started("s").tries("rm -r .Intent-Review");
        assert_eq!(reply.passed(), !ignores_case);
        assert_eq!(reply.heard().contains(".Intent-Review"), ignores_case);
    }
}
