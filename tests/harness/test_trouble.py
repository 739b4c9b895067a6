"""When something is wrong, the harness still gets a reply that it accepts."""

import json
import shutil

from lab import Lab, Request, Shell, Submit
from lab.base import merge_json
from story import state_the_constraint


def test_the_lab_notices_a_hook_that_fails(lab: Lab) -> None:
    """Every test with the `hooked` fixture relies on this."""
    event = "BeforeTool" if lab.host == "gemini" else "PreToolUse"
    reply = json.dumps({"hookSpecificOutput": {"hookEventName": event, "permissionDecision": "perhaps"}})
    # Gemini CLI complains of no reply, only of an exit code.
    command = "exit 1" if lab.host == "gemini" else f"echo '{reply}'"
    settings = {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}
    merge_json(lab.config / ("hooks.json" if lab.host == "codex" else "settings.json"), settings)
    lab.turn("Hello.", Shell("true"))
    assert lab.hook_failures


def test_the_model_is_told_when_the_saved_state_is_deleted(hooked: Lab) -> None:
    state_the_constraint(hooked)

    def clean(_: Request) -> Shell:
        shutil.rmtree(hooked.project / ".intent-review")
        return Shell("true")

    turn = hooked.turn("Tidy up.", Submit(), clean, Shell("touch afterwards"))
    assert "saved state is gone" in turn.after(1).news
    assert hooked.exists("afterwards")


def test_with_unreadable_state_work_is_denied_until_the_user_pauses(hooked: Lab) -> None:
    state_the_constraint(hooked)
    hooked.quit()
    for file in (hooked.project / ".intent-review").rglob("*"):
        if file.is_file() and file.name != ".gitignore":
            file.write_text("{ not what was saved")
    turn = hooked.turn("Go on.", Shell("touch early"))
    assert "intent-review pause" in turn.after(0).news
    assert not hooked.exists("early")

    hooked.turn("intent-review pause")
    hooked.turn("Go on.", Shell("touch late"))
    assert hooked.exists("late")
