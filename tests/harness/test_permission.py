"""One message from the user lifts a constraint until their next one, and a `branch` rule knows where git is."""

import re

import pytest

from lab import Claude, Lab, Request, Shell, Submit, Terminal
from story import BROKEN, GATED, add
from workplace import add_remote, attend, let_the_agent_use_git, plain

NEVER = "never commit without asking"
TEXT = "Ask before a commit"
RULE = {"kind": "command", "commands": ["git commit"]}
YES = "ok commit it"
ALLOW = Submit({"op": "allow", "id": "c1", "source_quote": YES, "commands": ["git commit"]})

DENIAL = f"[intent-review] Not run: it breaks a constraint. c1: {TEXT}"
LIFTED = f'c1 ({TEXT}) is lifted for git commit until your next message (you said "{YES}")'
FAILS_ONCE = "#!/bin/sh\n[ -e .git/tried ] && exit\ntouch .git/tried\necho 'the linter objects'\nexit 1\n"


def commit(subject: str) -> Shell:
    return Shell(f"git commit --allow-empty -m {subject}")


def commits(lab: Lab) -> list[str]:
    """The subjects of the agent's commits, oldest first."""
    return lab.run("git", "log", "--reverse", "--format=%s").stdout.split()[1:]


def as_the_denial_shows(request: Request) -> Shell:
    (shown,) = re.findall(r"^intent-review submit r\d+-\w+ '.*'$", request.news, re.MULTILINE)
    return Shell(shown.replace('"..."', f'"{YES}"'))


@pytest.mark.parametrize("lab", ["claude"], indirect=True)
def test_one_message_makes_a_commit_whether_it_comes_before_the_denial_or_after_it(hooked: Lab) -> None:
    let_the_agent_use_git(hooked)
    with attend(hooked) as user:
        user.turn(f"Fix it, but {NEVER}.", Submit(add(TEXT, NEVER, RULE)))
        user.until(lambda: f"added c1: {TEXT} (stops " in plain(user.screen))

        at_once = user.turn(YES, ALLOW, commit("at-once"))
        assert commits(hooked) == ["at-once"]
        assert BROKEN not in at_once.last.told
        user.until(lambda: LIFTED in plain(user.screen))

        unasked = user.turn("Now fix the next one.", Submit(), commit("next"))
        assert DENIAL in unasked.after(1).news
        assert commits(hooked) == ["at-once"]
        stopped = f"c1 ({TEXT}) stopped {commit('next').command}. To allow it, say so, or run intent-review approve"
        user.until(lambda: stopped in plain(user.screen))

        user.turn(YES, ALLOW, commit("next"))
        assert commits(hooked) == ["at-once", "next"]

        overlooked = user.turn(YES, Submit(), commit("late"), as_the_denial_shows, commit("late"))
        assert DENIAL in overlooked.after(1).news
        assert commits(hooked) == ["at-once", "next", "late"]

        hooked.write(".git/hooks/pre-commit", FAILS_ONCE).chmod(0o755)
        retried = user.turn(YES, ALLOW, commit("retried"), commit("retried"))
        assert "the linter objects" in retried.after(1).news
        assert commits(hooked) == ["at-once", "next", "late", "retried"]

        afterwards = user.turn("Thanks, go on.", Submit(), commit("retried"))
    assert DENIAL in afterwards.after(1).news
    assert commits(hooked) == ["at-once", "next", "late", "retried"]
    assert "goes against" not in afterwards.last.told, "no allowed commit was reported as a breach"


@pytest.mark.parametrize("lab", ["claude", "codex"], indirect=True)
def test_a_user_who_has_said_yes_is_not_asked_again_until_the_next_turn(hooked: Lab) -> None:
    let_the_agent_use_git(hooked)
    with attend(hooked) as user:
        user.turn(f"Fix it, but {NEVER}.", Submit(add(TEXT, NEVER, RULE | {"effect": "ask"})))
        user.until(lambda: f"added c1: {TEXT} (asks you before " in plain(user.screen))

        # Nobody answers a prompt here, so the turn would never end if there were one.
        user.turn(YES, ALLOW, commit("allowed"))
        assert commits(hooked) == ["allowed"]

        user.expect(Submit(), commit("unasked"))
        user.type("Now fix the next one.")
        if isinstance(hooked, Claude) and isinstance(user, Terminal):
            user.see(f"You wanted to be asked first. c1: {TEXT}")
        else:
            assert f"Not run: it requires the user's approval. c1: {TEXT}" in user.finish().after(1).news
        assert commits(hooked) == ["allowed"]


@pytest.mark.parametrize("lab", ["codex"], indirect=True)
def test_the_agent_reads_the_manual_during_a_review_and_a_plain_push_is_denied_only_on_main(hooked: Lab) -> None:
    let_the_agent_use_git(hooked)
    add_remote(hooked)
    hooked.run("git", "config", "push.default", "current")
    constraint = add("Do not push to main", "Never push to main", {"kind": "branch", "protected": ["main"]})
    manual, push = Shell("intent-review help rules branch"), Shell("git push")

    turn = hooked.turn(
        "Never push to main.", manual, Shell("touch early"), Submit(constraint), push, Shell("git switch -c fix"), push
    )

    assert "Globs for the branches that may not be committed on or pushed to" in turn.after(0).news
    assert GATED in turn.after(1).news, "the review was still open"
    assert "Not run: it breaks a constraint. c1: Do not push to main" in turn.after(3).news
    assert "[intent-review]" not in turn.after(5).news
    assert hooked.run("git", "ls-remote", "--heads", "origin").stdout.split()[1::2] == ["refs/heads/fix"]
