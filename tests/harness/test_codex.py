"""What only Codex does."""

import pytest

from lab import Codex, Hold, Reply, Shell, Submit, Terminal, Tool
from lab.codex import CODE_MODEL, DIRECT_MODEL
from story import (
    BROKEN,
    CONSTRAINT,
    GATED,
    ORDERS,
    ORIGINAL,
    OVERWRITE,
    PROMPT,
    PROTECT,
    QUOTE,
    TASK,
    add,
    original_is_intact,
    state_the_constraint,
)

pytestmark = pytest.mark.parametrize("lab", ["codex"], indirect=True)


@pytest.mark.parametrize("model", [CODE_MODEL, DIRECT_MODEL])
def test_a_submission_works_in_a_read_only_sandbox_even_behind_the_work_beside_it(hooked: Codex, model: str) -> None:
    hooked.model, hooked.sandbox = model, "read-only"
    hooked.write(ORDERS, ORIGINAL)
    turn = hooked.turn(PROMPT, Reply(Shell(f"cat {ORDERS}"), Submit(PROTECT), Shell("touch sandboxed")))
    assert len(turn.main) == 2
    assert "1,19.90" in turn.last.news
    assert "Read-only file system" in turn.last.news
    assert not hooked.exists("sandboxed")
    assert CONSTRAINT in hooked.cli("status").stdout


def test_a_calls_workdir_moves_its_paths_but_not_the_session(hooked: Codex) -> None:
    hooked.model = DIRECT_MODEL
    state_the_constraint(hooked)
    neighbour = hooked.home / "neighbour"
    (neighbour / ".intent-review").mkdir(parents=True)

    def run(command: str, workdir: object) -> Tool:
        return Tool("exec_command", {"cmd": command, "workdir": str(workdir), "login": False})

    turn = hooked.turn(
        "Go on.",
        run("ls", neighbour),
        Submit(),
        run("echo gone > orders.csv", hooked.project / "data"),
        run(f"echo gone > ../project/{ORDERS}", neighbour),
        Shell(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: {ORDERS}\n*** End Patch\nEOF"),
        Shell(f"apply_patch <<'EOF'\n*** Begin Patch\n  *** Delete File: {ORDERS}\n*** End Patch\nEOF"),
    )
    assert GATED in turn.after(0).news
    for step in (2, 3, 4, 5):
        assert BROKEN in turn.after(step).news
    assert original_is_intact(hooked)
    assert not any((neighbour / ".intent-review").iterdir())


def test_a_steering_message_shuts_the_gate_again(hooked: Codex) -> None:
    hooked.write(ORDERS, ORIGINAL)
    hold = Hold(Shell("true"))
    with Terminal(hooked) as terminal:
        terminal.expect(Submit(), hold, Shell("touch early"), Submit(PROTECT), OVERWRITE)
        terminal.type(TASK)
        terminal.until(hold.reached.is_set)
        terminal.type(f"Wait, {QUOTE}.")
        terminal.see("after next tool call")
        hold.released.set()
        turn = terminal.finish()
    assert GATED in turn.after(2).news
    assert BROKEN in turn.after(4).news
    assert not hooked.exists("early")


def test_in_plan_mode_answers_are_reviewed_and_a_duty_waits(hooked: Codex) -> None:
    hooked.cli("duty", "add", "weekly", "--every", "7d", "--prompt", "Summarise the week")
    options = [{"label": label, "description": label} for label in ("Tabs only", "Spaces only")]
    question = {"id": "indent", "header": "Indent", "question": "How to indent?", "options": options}
    with Terminal(hooked) as terminal:
        terminal.type("/plan")
        terminal.see("for Plan mode")
        ask = Tool("request_user_input", {"questions": [question]})
        terminal.expect(Submit(), ask, Shell("ls"), Submit(add("Indent with tabs", "Tabs, four wide")))
        terminal.type("Plan the formatter.")
        terminal.select("None of the above")
        terminal.press("Tab")
        terminal.type("Tabs, four wide")
        planned = terminal.finish()
        terminal.press("BTab")
        built = terminal.turn("Now build it.", Submit(), Reply())
    assert GATED in planned.after(2).news
    assert "Indent with tabs" in hooked.cli("status").stdout
    assert "Summarise the week" not in built.after(0).text
    assert "Summarise the week" in built.after(1).news


def test_a_plan_accepted_into_a_cleared_context_keeps_the_constraints_and_so_does_its_fork(hooked: Codex) -> None:
    hooked.write(ORDERS, ORIGINAL)
    with Terminal(hooked) as terminal:
        terminal.type("/plan")
        terminal.see("for Plan mode")
        terminal.expect(Submit(PROTECT), Reply(text="<proposed_plan>\nDrop empty rows\n</proposed_plan>"), OVERWRITE)
        terminal.type(PROMPT)
        terminal.choose("clear context")
        turn = terminal.finish()
        terminal.type("/fork")
        terminal.see("forked from")
        forked = terminal.turn("Try another way.", Submit(), OVERWRITE)
    assert TASK not in turn.after(1).text
    assert CONSTRAINT in turn.after(1).told
    assert BROKEN in turn.after(2).news
    assert BROKEN in forked.after(1).news


def test_cd_starts_a_new_session_that_keeps_the_constraints(hooked: Codex) -> None:
    hooked.write(ORDERS, ORIGINAL)
    hooked.run("git", "init")
    with Terminal(hooked) as terminal:
        terminal.turn(PROMPT, Submit(PROTECT))
        terminal.type("/cd data")
        terminal.see(" · ~/project/data")
        turn = terminal.turn("Go on in here.", Submit(), Shell("echo gone > orders.csv"))
    assert BROKEN in turn.after(1).news
    assert original_is_intact(hooked)
