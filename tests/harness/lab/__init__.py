"""Runs real agent harnesses against a scripted model, with no network and a throwaway home.

    def test_the_gate(lab: Lab) -> None:          # runs once for each harness
        lab.install()
        turn = lab.turn("Tidy up", Shell("touch a"), Submit(), Shell("touch b"))
        assert "has not been checked" in turn.after(0).news

Each step is one model response. When the steps run out, the model says "done".
"""

from .base import Lab, LabError, UnavailableError
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode
from .pi import Pi
from .script import Call, Delegate, Hold, Json, Reply, Request, Shell, Step, Submit, Tool, Turn, Write
from .terminal import Terminal

__all__ = [
    "Call",
    "Claude",
    "Codex",
    "Copilot",
    "Delegate",
    "Gemini",
    "Hold",
    "Json",
    "Lab",
    "LabError",
    "OpenCode",
    "Pi",
    "Reply",
    "Request",
    "Shell",
    "Step",
    "Submit",
    "Terminal",
    "Tool",
    "Turn",
    "UnavailableError",
    "Write",
]
