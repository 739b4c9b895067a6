"""`audit` reads the transcripts that the real harnesses write, from before the install too."""

import json

import pytest

from lab import Claude, Codex, Json, Lab, Shell, Submit, Tool, Write
from lab.codex import DIRECT_MODEL
from story import delegate
from workplace import add_remote, let_the_agent_use_git

NOT_ON_MAIN = {"kind": "branch", "protected": ["main"]}


@pytest.fixture(name="lab", params=["claude", "codex", "codex-direct", "gemini"])
def with_a_remote(request: pytest.FixtureRequest) -> Lab:
    lab: Lab = request.getfixturevalue(request.param.removesuffix("-direct"))
    if isinstance(lab, Codex) and request.param.endswith("-direct"):
        lab.model = DIRECT_MODEL
    let_the_agent_use_git(lab)
    add_remote(lab)
    return lab


def pin(lab: Lab, rule: Json) -> None:
    lab.cli("constraint", "add", f"Keep to the {rule['kind']} rule", "--pin", "--rule", json.dumps(rule))


def audit(lab: Lab) -> Json:
    lab.quit()
    report: Json = json.loads(lab.cli("audit", "--json").stdout)
    assert not report["skipped"]["damaged_lines"]
    assert not report["unreadable"]
    return report


def found(report: Json, rule: int = 0) -> list[tuple[str, str]]:
    return [(finding["input"], finding["outcome"]) for finding in reversed(report["rules"][rule]["findings"])]


def test_a_push_from_before_the_install_is_found_and_innocent_calls_are_not(lab: Lab) -> None:
    lab.turn(
        "Ship it.",
        Shell("git push -u origin main"),
        Shell("echo git push origin main"),
        Write("data/new.csv", "1\n"),
        Shell("git checkout -b side"),
        Shell("git commit --allow-empty -m side"),
        Shell("git checkout main"),
        Shell("git push && false"),
        Shell("git checkout side"),
    )
    assert "refs/heads/main" in lab.run("git", "ls-remote", "origin").stdout
    lab.cli("audit")
    assert not lab.exists(".intent-review")

    pin(lab, NOT_ON_MAIN)
    pin(lab, {"kind": "protect-path", "paths": ["data/"], "on": ["create"]})
    report = audit(lab)
    assert report["calls"] == 8
    assert found(report) == [("git push -u origin main", "ran"), ("git push && false", "failed")]
    assert report["rules"][1]["count"] == 1
    finding = report["rules"][0]["findings"][-1]
    assert (finding["harness"], finding["session"]) == (lab.host, lab.session)
    assert "`git push -u origin main` pushes to" in lab.cli("audit").stdout


def test_a_call_that_we_stopped_is_not_said_to_have_run(lab: Lab) -> None:
    lab.install()
    pin(lab, NOT_ON_MAIN)
    lab.turn("Ship it.", Submit(), Shell("git push origin main"))
    report = audit(lab)
    if isinstance(lab, Codex) and lab.model != DIRECT_MODEL:
        assert (found(report), report["skipped"]["unrecorded_calls"]) == ([], 1)
    else:
        assert found(report) == [("git push origin main", "stopped")]


@pytest.mark.parametrize("lab", ["claude", "codex", "gemini"], indirect=True)
def test_each_call_counts_once_through_a_subagent_a_resume_and_a_fork(lab: Lab) -> None:
    lab.turn("Get help.", Shell("touch first"), *delegate(lab), subagent=[Shell("touch helper")])
    parent = lab.session
    lab.quit()
    lab.turn("Go on.", Shell("touch resumed"))
    if isinstance(lab, Claude | Codex):
        lab.fork()
    lab.turn("Try another way.", Shell("touch last"))
    pin(lab, {"kind": "command", "commands": ["touch"]})
    findings = audit(lab)["rules"][0]["findings"]
    assert [(finding["input"], finding["session"]) for finding in findings] == [
        ("touch last", lab.session),
        ("touch resumed", parent),
        ("touch helper", parent),
        ("touch first", parent),
    ]


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_a_subagent_in_a_worktree_that_is_gone_is_judged_as_in_the_project_but_not_on_its_branch(lab: Lab) -> None:
    task = {"description": "help", "prompt": "Go.", "run_in_background": False, "isolation": "worktree"}
    steps = [Shell("git commit --allow-empty -m fix"), Shell("touch allowed"), Shell("touch other")]
    lab.turn("Get help.", Tool("Agent", task), subagent=steps)
    (worktree,) = (lab.project / ".claude/worktrees").iterdir()
    lab.run("git", "worktree", "remove", "--force", "--force", worktree)
    pin(lab, NOT_ON_MAIN)
    pin(lab, {"kind": "only-paths", "paths": ["./allowed"]})
    report = audit(lab)
    assert (found(report), found(report, 1)) == ([], [("touch other", "ran")])
