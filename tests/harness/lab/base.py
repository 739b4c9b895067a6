"""What the labs of all harnesses share."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

from . import network, product, thrift
from .script import Json, Reply, Request, Step, Turn, play
from .server import Post, Response, serve

PROGRAMS = Path(__file__).resolve().parents[1] / "node_modules/.bin"
SUMMARY = "The user and the assistant are partway through a coding task."
"""All that a compaction leaves of the conversation."""
TIMEOUT = 180
"""Seconds for a turn or a command. Generous, since only a failing test waits this long."""

Done = subprocess.CompletedProcess[str]


class LabError(RuntimeError):
    """The harness or the product did not do what was asked."""


class UnavailableError(LabError):
    """This machine cannot run the lab."""


class Lab(ABC):
    """One harness with a home, a project and a scripted model of its own. Use it in a `with` block."""

    host: ClassVar[str]
    """The harness's program, and its name for `--host`."""

    def __init__(self) -> None:
        self.program = PROGRAMS / self.host
        node = shutil.which("node")
        if not network.is_isolated():
            raise UnavailableError("no loopback-only network namespace: it takes Linux, with root or user namespaces")
        if node is None or not self.program.exists():
            raise UnavailableError(f"{self.host} is not installed: run ./x test-harness")
        self.root = Path(tempfile.mkdtemp(prefix=f"{self.host}-lab-")).resolve()
        self.home = self.root / "home"
        self.config = self.home / f".{self.host}"
        self.data = self.home / ".local/share/intent-review"
        self.project = self.home / "project"
        for folder in (self.config, self.project, self.root / "tmp", self.root / "bin"):
            folder.mkdir(parents=True)
        # Links, because node's own folder may hold other copies of the harnesses.
        (self.root / "bin/node").symlink_to(node)
        (self.root / "bin" / self.host).symlink_to(self.program)
        self.env = {
            "PATH": f"{self.root / 'bin'}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }
        """The whole environment of everything that the lab runs."""
        self.cwd = self.project
        """Where the harness and commands start."""
        self.session: str | None = None
        """The session that the next turn goes on with."""
        self.requests: list[Request] = []
        self.hook_failures: list[str] = []
        """The harness's complaints about a hook's exit code or reply."""
        self._steps: dict[str, deque[Step]] = {"main": deque(), "subagent": deque()}
        self._failure: Exception | None = None
        self._lock = threading.Lock()
        self._server = serve(self._respond)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env |= thrift.variables(self.host)
        self._configure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.quit()
        self._server.shutdown()
        self._server.server_close()
        shutil.rmtree(self.root, ignore_errors=True)

    @abstractmethod
    def _configure(self) -> None:
        """Points the harness at `url`, and turns off its other traffic."""

    @abstractmethod
    def _respond(self, post: Post) -> Response:
        """Speaks the model's API, taking what to say from `_answer`."""

    @abstractmethod
    def _send(self, prompt: str) -> str:
        """Sends a user message, waits for the turn to end, and returns what the harness printed."""

    def interactive(self) -> list[str | Path]:
        """Prepares for the harness's terminal UI, and returns the command that opens it."""
        return [self.program]

    def quit(self) -> None:  # noqa: B027
        """Closes the harness, if it stays open between turns. The next turn resumes the session."""

    def move_to(self, folder: Path) -> None:
        """Starts the harness in another folder from now on."""
        folder.mkdir(parents=True, exist_ok=True)
        self.cwd = folder

    def new_session(self) -> None:
        self.quit()
        self.session = None

    def turn(self, prompt: str, *steps: Step, subagent: Sequence[Step] = ()) -> Turn:
        """Plays one user message. The model must get to play every step."""
        start = self.script(*steps, subagent=subagent)
        shown = self._send(prompt)
        self.check()
        if not self.played:
            raise LabError(f"the turn ended before the script did:\n{shown[-3000:]}")
        return Turn(self.requests[start:], shown)

    def script(self, *steps: Step, subagent: Sequence[Step] = ()) -> int:
        """Sets what the model says next, and returns the number of requests so far."""
        with self._lock:
            self._steps = {"main": deque(steps), "subagent": deque(subagent)}
            return len(self.requests)

    @property
    def played(self) -> bool:
        return not any(self._steps.values())

    def check(self) -> None:
        """Raises in the test's thread what a step raised in the server's."""
        if self._failure:
            raise self._failure

    def _answer(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            steps = self._steps.get(request.kind)
            step = steps.popleft() if steps else Reply()
        if request.kind == "compaction":
            return Reply(text=SUMMARY)
        try:
            reply = play(step, request)
            return Reply(*reply.actions(request), text=reply.text, full=reply.full)
        except Exception as error:
            self._failure = error
            return Reply(text="the script failed")

    def run(self, *argv: str | Path, stdin: str = "", check: bool = True) -> Done:
        """Runs a command in the lab's environment. The harness is on PATH under its usual name."""
        pipe = subprocess.PIPE
        with subprocess.Popen(
            argv, cwd=self.cwd, env=self.env, stdin=pipe, stdout=pipe, stderr=pipe, text=True, start_new_session=True
        ) as process:
            try:
                out, err = process.communicate(stdin, timeout=TIMEOUT)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        if check and process.returncode:
            raise LabError(f"{argv} exited with {process.returncode}:\n{out[-3000:]}{err[-3000:]}")
        return Done(argv, process.returncode, out, err)

    def share_compiled(self) -> None:
        """Spares this lab the compiling of the component."""
        self.data.mkdir(parents=True, exist_ok=True)
        if not (self.data / "compiled").exists():
            (self.data / "compiled").symlink_to(product.compiled())

    def cli(self, *args: str, stdin: str = "", check: bool = True) -> Done:
        """Runs `intent-review` as the user would in another terminal."""
        self.share_compiled()
        return self.run(product.binary(), *args, stdin=stdin, check=check)

    def install(self) -> None:
        """Registers the hooks in the folder `cwd`."""
        self.cli("init", "--host", self.host, "--scope", "project")

    def write(self, path: str, text: str) -> Path:
        """Puts a file in the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def exists(self, path: str) -> bool:
        return (self.project / path).exists()


def merge_json(path: Path, keys: Json) -> None:
    """Sets top-level keys in a settings file."""
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | keys))
