"""A harness that we do not support is never gated, and Claude Code is never taken for one."""

from lab import Claude, Shell, Submit, Tool
from lab.copilot import Copilot
from story import GATED, PROMPT

NOTICE = "intent-review does not support Copilot CLI"


def test_copilot_cli_is_never_gated_and_its_user_is_told_once() -> None:
    with Copilot() as copilot:
        copilot.install()
        first = copilot.turn(PROMPT, Tool("bash", {"command": "touch a", "description": "Make a file"}))
        second = copilot.turn(PROMPT, Tool("bash", {"command": "touch b", "description": "Make a file"}))

        assert (copilot.exists("a"), copilot.exists("b")) == (True, True)
        assert len(first.main) == 2, "nothing held up the end of the turn"
        assert (first.shown.count(NOTICE), second.shown.count(NOTICE)) == (1, 0)


def test_claude_code_is_gated_in_another_harnesss_terminal(claude: Claude) -> None:
    claude.install()
    claude.env |= {"COPILOT_CLI": "1", "CURSOR_VERSION": "3.0.0", "CURSOR_PROJECT_DIR": str(claude.project)}
    turn = claude.turn(PROMPT, Shell("touch early"), Submit())
    assert GATED in turn.after(0).news
    assert "does not support" not in turn.shown
