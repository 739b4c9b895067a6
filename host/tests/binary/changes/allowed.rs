//! What the user has allowed is no breach afterwards.

use crate::rig::Rig;
use serde_json::json;

const SETUP: &str = "git init -q --bare ../remote; git remote add origin ../remote; echo a > a.py";

#[test]
fn a_git_command_that_was_allowed_is_no_breach_however_git_records_it() {
    let (stay, protected) =
        (json!({"kind": "branch", "stay": true}), json!({"kind": "branch", "protected": ["main"]}));
    for (rule, allowed, call) in [
        (&stay, "git switch", "git switch -qc other"),
        (&protected, "git commit -m", "git commit -m x -q --allow-empty"),
        (&protected, "git push -u origin main", "git push -u origin main -q"),
        (
            &json!({"kind": "read-only"}),
            "git commit",
            "git add -A && git commit -qm x --allow-empty",
        ),
    ] {
        let rig = Rig::repository(SETUP);
        let agent = rig.bound(rule.clone());
        let entry =
            json!({"op": "allow", "id": "c1", "source_quote": "go ahead", "commands": [allowed]});
        agent.reviews("go ahead", &json!([entry]));
        let replies = [agent.runs(call, "PostToolUse", || drop(rig.sh(call))), agent.stop()];
        assert!(replies.iter().all(|reply| reply.0.is_null()), "{call}: {replies:?}");
        rig.does(&agent, "git commit -q --allow-empty -m y; git checkout -qb third")
            .tells_user("goes against c1");
    }
}
