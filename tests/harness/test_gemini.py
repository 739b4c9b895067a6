"""What only Gemini CLI does."""

import json

import pytest

from lab import Gemini, Shell, Submit, Terminal, Tool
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
