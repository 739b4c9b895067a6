"""What only Claude Code does."""

import os
import re

import pytest

from lab import Claude, Hold, Reply, Request, Shell, Submit, Terminal, Tool, Write
from story import (
    BROKEN,
    CLEAN_IN_PLACE,
    CONSTRAINT,
    GATED,
    ORDERS,
    ORIGINAL,
    OVERWRITE,
    PROMPT,
    PROTECT,
    QUOTE,
    TASK,
    Worker,
    add,
    forget_everything,
    original_is_intact,
    state_200_constraints,
    state_the_constraint,
)

pytestmark = pytest.mark.parametrize("lab", ["claude"], indirect=True)


@pytest.mark.parametrize("mode", ["plan", "default", "dontAsk"])
def test_a_submission_needs_no_permission_and_grants_none(hooked: Claude, mode: str) -> None:
    hooked.args = ["--permission-mode", mode]
    hooked.write(ORDERS, ORIGINAL)

    def chained(request: Request) -> Shell:
        return Shell(f"intent-review submit {request.review}; touch chained")

    read = Tool("Read", {"file_path": str(hooked.project / ORDERS)})
    turn = hooked.turn(PROMPT, chained, Submit(PROTECT), read, Shell("touch unasked"))
    assert "Nothing was run or recorded" in turn.after(0).news
    assert "1,19.90" in turn.after(2).news
    assert re.search("permission|approval", turn.after(3).news, re.IGNORECASE), "Claude Code itself refused"
    assert not hooked.exists("chained")
    assert not hooked.exists("unasked")


def test_a_message_in_mid_turn_shuts_the_gate_again(hooked: Claude) -> None:
    def steer(_: Request) -> Shell:
        hooked.type(f"Wait, {QUOTE}.")
        return Shell("sleep 1")

    turn = hooked.turn(TASK, Submit(), steer, Shell("touch early"), Submit(PROTECT), Shell("touch late"))
    assert GATED in turn.after(2).news
    assert not hooked.exists("early")
    assert hooked.exists("late")


def test_a_task_notification_opens_no_review(hooked: Claude) -> None:
    wait = Tool("Bash", {"command": "until test -e go; do sleep 0.1; done", "run_in_background": True})
    hooked.turn("Build it.", Submit(), wait)
    start = hooked.script(Shell("touch after-the-notification"))
    hooked.write("go", "")
    hooked.wait()
    assert "<task-notification>" in hooked.requests[start].news
    assert hooked.exists("after-the-notification")


def test_state_follows_the_session_through_cd_and_into_a_worktree(hooked: Claude) -> None:
    hooked.write(ORDERS, ORIGINAL)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for args in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        hooked.run(*git, *args)
    state_the_constraint(hooked)
    turn = hooked.turn(
        "Use a worktree.",
        Submit(),
        Shell("cd data"),
        Shell("echo gone > orders.csv"),
        Shell("cd .."),
        Tool("EnterWorktree", {"name": "side"}),
        Shell("pwd"),
        OVERWRITE,
    )
    assert BROKEN in turn.after(2).news
    assert "worktrees/side" in turn.after(5).news
    assert BROKEN in turn.after(6).news


def test_a_fork_of_the_latest_session_finds_its_parent_in_the_transcript(hooked: Claude) -> None:
    state_the_constraint(hooked)
    parent = hooked.session
    hooked.new_session()
    hooked.args += ["--continue", "--fork-session"]
    # The parent is not known until the first calls, so the brief may hold those back.
    turn = hooked.turn("Try another way.", Reply(Submit(), OVERWRITE), Submit(), OVERWRITE)
    assert hooked.session != parent
    assert BROKEN in turn.after(2).news
    assert original_is_intact(hooked)


def test_a_restore_longer_than_one_denial_can_hold_is_not_cut(hooked: Claude) -> None:
    texts = state_200_constraints(hooked, repeats=6)
    assert sum(map(len, texts)) > 60_000, "Claude Code cuts a denial at 50,000"
    work = Worker(hooked)
    forget_everything(hooked, work, work, work)
    assert work.missed(texts) == []


def test_a_message_typed_while_the_model_thinks_is_not_covered_by_the_review_on_its_way(hooked: Claude) -> None:
    hooked.write(ORDERS, ORIGINAL)
    hold = Hold(Reply(Submit(), Shell("touch early")))
    with Terminal(hooked) as terminal:
        terminal.expect(hold, Submit(PROTECT), Shell("touch late"))
        terminal.type(TASK)
        terminal.until(hold.reached.is_set)
        terminal.type(f"Wait, {QUOTE}.")
        terminal.until(lambda: "r2-" in hooked.cli("status").stdout)
        hold.released.set()
        turn = terminal.finish()
    assert GATED in turn.after(0).news
    assert not hooked.exists("early")
    assert hooked.exists("late")


def test_a_plan_accepted_into_a_cleared_context_keeps_the_constraints(hooked: Claude) -> None:
    hooked.write(ORDERS, ORIGINAL)
    hooked.settings({"showClearContextOnPlanAccept": True})
    hooked.args = ["--permission-mode", "plan"]

    def write_the_plan(request: Request) -> Write:
        return Write(re.findall(r"/\S+/plans/[\w-]+\.md", request.text)[0], "# Plan\nDrop the empty rows.\n")

    with Terminal(hooked) as terminal:
        terminal.expect(Submit(PROTECT), write_the_plan, Tool("ExitPlanMode", {}), OVERWRITE)
        terminal.type(PROMPT)
        terminal.choose("clear context")
        turn = terminal.finish()
    assert TASK not in turn.after(2).text
    assert CONSTRAINT in turn.after(2).told
    assert BROKEN in turn.after(3).news
    assert original_is_intact(hooked)


def test_a_branch_keeps_the_constraints(hooked: Claude) -> None:
    hooked.write(ORDERS, ORIGINAL)
    with Terminal(hooked) as terminal:
        first = terminal.turn(PROMPT, Submit(PROTECT))
        terminal.type("/branch")
        terminal.see("Branched")
        turn = terminal.turn("Try another way.", Submit(), OVERWRITE)
    assert turn.first.review.split("-")[1] != first.first.review.split("-")[1], "it is another session"
    assert BROKEN in turn.after(1).news


def test_an_answer_from_outside_wakes_an_idle_session(hooked: Claude) -> None:
    assign = Shell("intent-review task assign --kind answer --title 'Name the bucket' --why 'The upload needs it'")
    with Terminal(hooked) as terminal:
        terminal.turn("Upload it.", Submit(), assign)
        terminal.until(terminal.has_rung)
        terminal.expect(Submit(), Shell("touch uploaded"))
        hooked.cli("task", "answer", "1", "orders-staging")
        woken = terminal.finish()
    assert ["orders-staging" in request.news for request in woken.main] == [True, False, False]
    assert hooked.exists("uploaded")


def test_an_ask_rule_prompts_and_what_the_user_types_in_dialogs_is_reviewed(hooked: Claude) -> None:
    ask = add(
        "Ask before mkdir", "Ask before you make folders", {"kind": "command", "commands": ["mkdir"], "effect": "ask"}
    )
    options = [{"label": label, "description": label} for label in ("Tabs only", "Spaces only")]
    question = {"question": "How to indent?", "header": "Indent", "options": options, "multiSelect": False}
    with Terminal(hooked) as terminal:
        terminal.expect(
            Tool("AskUserQuestion", {"questions": [question]}),
            Submit(ask, add("Indent with tabs", "Tabs, four wide", id="c2")),
            Shell("mkdir granted"),
            Shell("mkdir refused"),
            Shell("touch early"),
            Submit(add("Never create refused/", "never that folder", id="c3")),
            Reply(Shell("touch late")),
        )
        terminal.type("Ask before you make folders.")
        terminal.select("Type something")
        terminal.type("Tabs, four wide")
        terminal.see("mkdir granted")
        terminal.see("You wanted to be asked first. c1: Ask before mkdir")
        terminal.choose("Yes")
        terminal.until(lambda: hooked.exists("granted"))
        terminal.see("mkdir refused")
        terminal.select("No")
        terminal.press("Tab")
        terminal.type("never that folder")
        turn = terminal.finish()
    assert GATED in turn.after(4).news
    assert [hooked.exists(name) for name in ("refused", "early", "late")] == [False, False, True]
    status = hooked.cli("status").stdout
    assert "Indent with tabs" in status
    assert "Never create refused/" in status


def test_going_back_to_an_earlier_list_of_constraints_is_not_dropped_as_a_repeat(hooked: Claude) -> None:
    """On a resume, Claude Code drops context that is already in the history."""
    state_the_constraint(hooked)
    for change, in_force in [((), False), (("add", "Answer in Korean"), True), (("undo",), False)]:
        hooked.quit()
        if change:
            hooked.cli("constraint", *change)
        news = hooked.turn("Go on.", Submit()).first.news
        assert CONSTRAINT in news
        assert ("Answer in Korean" in news) == in_force


def test_a_command_that_a_timeout_moves_to_the_background_is_still_watched(hooked: Claude) -> None:
    os.mkfifo(hooked.project / "done")
    hooked.write("clean.sh", f"until test -e go; do sleep 0.1; done\n{CLEAN_IN_PLACE}\necho > done\n")
    state_the_constraint(hooked)
    slow = Tool("Bash", {"command": "sh clean.sh", "timeout": 1000})

    def let_it_finish(_: Request) -> Reply:
        hooked.write("go", "")
        (hooked.project / "done").read_text()
        return Reply()

    turn = hooked.turn("Run the script.", Submit(), slow, let_it_finish)
    assert "background" in turn.after(1).news
    assert f"with no known author:\n- {ORDERS} was changed" in turn.last.news
    assert f"`intent-review restore {ORDERS}` puts it back" in turn.shown
    hooked.cli("restore", ORDERS)
    assert original_is_intact(hooked)
