"""Claude Code is never taken for a harness that has only loaded its hooks."""

from lab import Claude, Shell, Submit
from story import GATED, PROMPT


def test_claude_code_is_gated_in_another_harnesss_terminal(claude: Claude) -> None:
    claude.install()
    claude.env |= {"COPILOT_CLI": "1", "CURSOR_VERSION": "3.0.0", "CURSOR_PROJECT_DIR": str(claude.project)}
    turn = claude.turn(PROMPT, Shell("touch early"), Submit())
    assert GATED in turn.after(0).news
    assert "recorded or enforced" not in turn.shown
