"""A harness's terminal UI, driven through a tmux server of its own."""

import contextlib
import os
import re
import shutil
import signal
import time
import uuid
from collections.abc import Callable
from typing import Self

from .base import TIMEOUT, Lab, LabError, UnavailableError
from .script import Reply, Step, Turn

READY = {
    "claude": "shift+tab to cycle|for shortcuts",
    "codex": " · ~/",
    "gemini": "Type your message",
    "copilot": "/ commands",
    "pi": "(auto)",
}
"""What each UI shows once it takes input."""
BUSY = {"copilot": "esc interrupt", "pi": "Working"}
"""What a UI shows while a turn runs, unless that is "esc to interrupt" or "esc to cancel"."""
POINTER = "[\u276f\u203a\u25cf]"
"""What marks the current entry of a menu."""


class Terminal:
    """Use it in a `with` block. It waits for what is on the screen, never for a fixed time."""

    def __init__(self, lab: Lab) -> None:
        tmux = shutil.which("tmux")
        if tmux is None:
            raise UnavailableError("tmux is not installed")
        self.lab = lab
        self._tmux = [tmux, "-u", "-f", "/dev/null", "-S", str(lab.root / f"tmux-{uuid.uuid4().hex[:6]}")]
        self._start = 0
        self._last_words = ""

    def __enter__(self) -> Self:
        self.tmux("new-session", "-d", "-x", "200", "-y", "150", "env", *map(str, self.lab.interactive()))
        self._pid = int(self.tmux("display-message", "-p", "#{pane_pid}"))
        try:
            self.until(lambda: any(sign in self.screen for sign in READY[self.lab.host].split("|")))
        except LabError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._pid, signal.SIGKILL)
        self.lab.run(*self._tmux, "kill-server", check=False)

    def tmux(self, *args: str) -> str:
        return self.lab.run(*self._tmux, *args).stdout

    @property
    def screen(self) -> str:
        return self.tmux("capture-pane", "-p", "-J")

    def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.lab.check()
            if time.monotonic() > deadline:
                raise LabError(f"waited in vain. The screen shows:\n{self.screen.strip()}")
            time.sleep(0.1)

    def see(self, text: str) -> None:
        self.until(lambda: text in self.screen)

    def press(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def type(self, text: str) -> None:
        """Types a line and presses Enter."""
        before = self.screen.count(text)
        self.press("-l", text)
        self.until(lambda: self.screen.count(text) > before)
        # An Enter that follows other keys closely is taken for part of a paste.
        time.sleep(0.3)
        self.press("Enter")

    def select(self, option: str) -> None:
        """Moves to the first entry of a numbered menu that has these words."""
        entry = rf"\d\. .*{re.escape(option)}"
        self.until(lambda: bool(re.search(entry, self.screen)))
        # Menus ignore keys for a moment after they appear.
        time.sleep(0.5)
        while not re.search(rf"{POINTER} +{entry}", screen := self.screen):
            self.press("Down")
            self.until(lambda: _pointed_at(self.screen) != _pointed_at(screen))

    def choose(self, option: str) -> None:
        self.select(option)
        self.press("Enter")

    def has_rung(self) -> bool:
        return self.tmux("display-message", "-p", "#{window_bell_flag}").strip() == "1"

    def expect(self, *steps: Step) -> None:
        """Sets what the model says next. It ends with words that `finish` looks for."""
        self._last_words = f"finished-{uuid.uuid4().hex[:8]}"
        self._start = self.lab.script(*steps, Reply(text=self._last_words))

    def finish(self) -> Turn:
        self.see(self._last_words)
        signs = BUSY.get(self.lab.host, "esc to interrupt|esc to cancel").split("|")
        self.until(lambda: not any(sign in self.screen for sign in signs))
        return Turn(self.lab.requests[self._start :], self.screen)

    def turn(self, prompt: str, *steps: Step) -> Turn:
        self.expect(*steps)
        self.type(prompt)
        return self.finish()


def _pointed_at(screen: str) -> list[str]:
    return re.findall(rf"{POINTER} +(\d)\. ", screen)
