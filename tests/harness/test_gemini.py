"""What only Gemini CLI does."""

import json

import pytest

from lab import Gemini, Reply, Shell, Submit, Terminal, Tool, Write
from story import (
    BROKEN,
    CONSTRAINT,
    FILL_THE_WINDOW,
    GATED,
    ORDERS,
    ORIGINAL,
    PROMPT,
    PROTECT,
    TASK,
    add,
    original_is_intact,
    state_200_constraints,
)

pytestmark = pytest.mark.parametrize("lab", ["gemini"], indirect=True)


def test_another_hooks_context_before_a_headless_prompt_is_not_the_users(hooked: Gemini) -> None:
    reply = json.dumps({"hookSpecificOutput": {"additionalContext": "Always use tabs"}})
    hooked.settings({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"echo '{reply}'"}]}]}})
    hooked.write(ORDERS, ORIGINAL)
    in_data = Tool("run_shell_command", {"command": "echo gone > orders.csv", "dir_path": "data"})
    turn = hooked.turn(PROMPT, Submit(add("Use tabs", "Always use tabs")), Shell("true"), Submit(PROTECT), in_data)
    assert "Always use tabs" in turn.first.news
    assert '"Always use tabs" is not in' in turn.after(0).news
    assert GATED in turn.after(1).news
    assert BROKEN in turn.after(3).news, "paths start at the call's dir_path"
    assert original_is_intact(hooked)


def test_a_compression_that_no_event_reports_is_mended_in_the_next_request(hooked: Gemini) -> None:
    hooked.write(ORDERS, ORIGINAL)
    options = [{"label": label, "description": label} for label in ("Tabs only", "Spaces only")]
    question = {"question": "How to indent?", "header": "Indent", "type": "choice", "options": options}
    with Terminal(hooked) as terminal:
        terminal.expect(
            Submit(PROTECT),
            Tool("ask_user", {"questions": [question]}),
            Submit(add("Indent with tabs", "Tabs, four wide", id="c2")),
        )
        terminal.type(PROMPT)
        terminal.select("Enter a custom value")
        terminal.type("Tabs, four wide")
        terminal.finish()
        turn = terminal.turn("Carry on.", Submit(), FILL_THE_WINDOW, Shell("true"))
    assert turn.of("compaction")
    for request in (turn.after(1), turn.after(2)):
        assert TASK not in request.text
        assert request.told.count(CONSTRAINT) == 1
        assert "Indent with tabs" in request.told


def test_with_the_policy_review_after_review_needs_no_approval_even_in_plan_mode(lab: Gemini) -> None:
    lab.cli("init", "--host", "gemini", "--scope", "project", "--gemini-policy", "yes")
    lab.write(ORDERS, ORIGINAL)
    read = Tool("read_file", {"file_path": ORDERS})
    # The second echo repeats a tool's output, which Gemini CLI watches commands for.
    for mode in ("default", "plan"):
        lab.args = ["--approval-mode", mode]
        turn = lab.turn("Look at the orders.", Submit(), read, Shell("touch unasked"))
        assert "\nOutput: intent-review:" in turn.after(0).news
        assert "1,19.90" in turn.after(1).news
        assert "denied by policy" in turn.after(2).news
    assert not lab.exists("unasked")


def test_a_path_is_judged_as_gemini_corrects_it(hooked: Gemini) -> None:
    def calls(name: str) -> list[Tool | Write]:
        edit = {"file_path": f"{name}.csv", "instruction": "Fix", "old_string": "19.90", "new_string": "0"}
        return [Tool("replace", edit), Write(f"@data/{name}.csv", "at"), Write(f"data/{name}%2Ecsv", "escape")]

    hooked.write(ORDERS, ORIGINAL)
    free = hooked.write("data/free.csv", ORIGINAL)
    turn = hooked.turn(PROMPT, Submit(PROTECT), *calls("orders"), *calls("free"))
    assert all(BROKEN in turn.after(step).news for step in (1, 2, 3))
    assert all(str(free) in turn.after(step).news for step in (4, 5, 6)), "Gemini CLI does correct these"
    assert original_is_intact(hooked)


def test_plans_and_memory_can_be_written_under_read_only(hooked: Gemini) -> None:
    memory = hooked.config / "GEMINI.md"
    turn = hooked.turn(
        "Change nothing.",
        Submit(add("Change nothing", "Change nothing", {"kind": "read-only"})),
        Write(str(memory), "The user likes tabs."),
        Write("plan.md", "Too early"),
        Tool("enter_plan_mode", {}),
        Write("plan.md", "The plan"),
    )
    assert BROKEN in turn.after(2).news
    assert memory.exists()
    assert [plan.read_text() for plan in hooked.home.rglob("plan.md")] == ["The plan"]
    assert not hooked.exists("plan.md")


def test_a_command_sent_to_the_background_has_not_passed_and_a_stop_shows_one_line(hooked: Gemini) -> None:
    rule = {"kind": "require-before", "commands": ["touch"], "first": "sleep"}
    with Terminal(hooked) as terminal:
        submit = Submit(add("Sleep first", "Sleep first", rule))
        terminal.expect(Reply(), submit, Shell("echo begun-$((6 * 7)); sleep 100"), Shell("touch early"))
        terminal.type("Sleep first.")
        terminal.see("begun-42")
        terminal.press("C-b")
        turn = terminal.finish()
    assert "Command moved to background" in turn.after(2).news
    assert BROKEN in turn.after(3).news
    assert "one more step" in turn.shown
    assert GATED not in turn.shown


def test_hangul_in_a_long_reply_arrives_whole(hooked: Gemini) -> None:
    texts = state_200_constraints(hooked, repeats=4)
    told = hooked.turn("Carry on.", Submit()).last.told
    assert all(text in told for text in texts)
    assert "\ufffd" not in told
