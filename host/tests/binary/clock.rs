//! A clock that jumps under a live session. The loader shifts the program's own clock, so these
//! need a build that is linked dynamically, as `cargo test` makes it.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use crate::rig::{Agent, BREAKS, GATED, Rig, no_push, stdout};
use serde_json::json;

const SHIFTED_CLOCK: &str = "
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += atoll(getenv(\"SHIFT_SECONDS\"));
    return result;
}
";

/// The session `id`, as seen by hooks whose clock is off by `years`.
fn shifted<'a>(rig: &'a Rig, id: &str, years: i64) -> Agent<'a> {
    let library = rig.home.join("clock.so");
    if !library.exists() {
        let mut cc = std::process::Command::new("cc");
        cc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"]).arg(&library);
        stdout(cc.arg(rig.write(rig.home.join("clock.c"), SHIFTED_CLOCK)));
    }
    let seconds = years * 365 * 24 * 3600;
    rig.agent(id).with("LD_PRELOAD", library).with("SHIFT_SECONDS", seconds.to_string())
}

fn year_last_active(agent: &Agent) -> i64 {
    agent.status()["active"].as_str().unwrap()[..4].parse().unwrap()
}

#[test]
fn a_jump_either_way_keeps_constraints_tasks_and_the_gate() {
    for years in [-30, 30] {
        let rig = Rig::new();
        let agent = rig.session("s");
        rig.write(agent.transcript(), "");
        agent.is_told("c1", "Never push", no_push());
        agent.records(agent.shell_event("intent-review task assign --kind do --title T --why W"));
        let before = year_last_active(&agent);

        // A new session cleans up the ones that seem old to it.
        shifted(&rig, "other", years).start("startup");
        let jumped = shifted(&rig, "s", years);
        jumped.shell("git push").denies(BREAKS);
        let review = jumped.say("Be brief").review();
        assert!((year_last_active(&agent) - before - years).abs() <= 1, "the clock did not move");
        jumped.shell("ls").denies(GATED);

        let add =
            json!([{"op": "add", "id": "c2", "text": "Be brief", "source_quote": "Be brief"}]);
        agent.records(agent.submit_event(&review, &add));
        agent.shell("ls").passes();
        agent.shell("git push").denies(BREAKS);
        agent.start("compact").tells_model("Never push").tells_model("Be brief");
        assert_eq!(rig.json(&["task", "list"])["tasks"][0]["title"], "T");
    }
}

#[test]
fn a_duty_done_under_a_clock_far_ahead_is_not_silenced_until_then() {
    let rig = Rig::new();
    rig.ok(&["duty", "add", "audit", "--every", "7d", "--prompt", "Audit the dependencies"]);
    let ahead = shifted(&rig, "ahead", 30);
    ahead.start("startup");
    ahead.records(ahead.shell_event("intent-review duty done audit"));
    ahead.end();

    let agent = rig.session("s");
    agent.reviews("Go on", &json!([]));
    agent.stop().blocks("Audit the dependencies");
    agent.stop().passes();
}
