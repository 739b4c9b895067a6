"""OpenCode. Headless, each turn is a process; `attend` keeps a server open, as its terminal interface does."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from typing import Any, Self

from . import chat
from .base import PROGRAMS, TIMEOUT, Lab, LabError, merge_json
from .script import Action, Delegate, Json, Kind, Reply, Request, Shell, Step, Tool, Turn, Write
from .server import Post, Response

WINDOW = 200_000


class OpenCode(Lab):
    host = "opencode"

    def _configure(self) -> None:
        self.config = self.home / ".config/opencode"
        self.config.mkdir(parents=True)
        self.args: list[str] = []
        """Flags for each headless turn."""
        self._open: subprocess.Popen[str] | None = None
        # Before it loads any plugin it tries to install its plugin types from npm, and would retry for a minute.
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        # Its grep tool would download ripgrep, and Codex comes with a copy.
        (self.root / "bin/rg").symlink_to(next(PROGRAMS.parent.glob("@openai/*/vendor/*/codex-path/rg")))
        model = {"limit": {"context": WINDOW, "output": 4000}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.url, "apiKey": "dummy"},
            "models": {"scripted": model, "gpt-5": model},
        }
        self.settings({"model": "lab/scripted", "provider": {"lab": provider}, "autoupdate": False})

    def settings(self, keys: Json) -> None:
        merge_json(self.config / "opencode.json", keys)

    def _send(self, prompt: str) -> str:
        resume = ["--session", self.session] if self.session else []
        # It fails when the plugin keeps the prompt from the model.
        check = not prompt.startswith("intent-review ")
        done = self.run(self.program, "run", "--format", "json", *self.args, *resume, stdin=prompt, check=check)
        self.session = json.loads(done.stdout.partition("\n")[0])["sessionID"]
        return done.stderr

    def attend(self) -> None:
        """Opens the server and a session. From here on, use `script` and `api`."""
        argv = [str(self.program), "serve", "--hostname", "127.0.0.1", "--port", "0"]
        self._open = subprocess.Popen(
            argv, cwd=self.cwd, env=self.env, stdout=subprocess.PIPE, text=True, start_new_session=True
        )
        self._address = next(line.split()[-1] for line in self._open.stdout or () if "listening on" in line)
        self.session = self.api("/session", {})["id"]

    def api(self, path: str, body: Json | None = None) -> Any:
        with self.connect(path, body) as response:
            return json.loads(response.read() or "null")

    def connect(self, path: str, body: Json | None = None) -> http.client.HTTPResponse:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._address + path, data, {"content-type": "application/json"})
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        response: http.client.HTTPResponse = opener.open(request, timeout=TIMEOUT)
        return response

    def prompt(self, text: str) -> None:
        self.api(f"/session/{self.session}/prompt_async", {"parts": [{"type": "text", "text": text}]})

    def _polls(self) -> Iterator[None]:
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            self.check()
            yield
            time.sleep(0.2)
        raise LabError("OpenCode did not get that far")

    def until(self, condition: Callable[[], bool]) -> None:
        next(True for _ in self._polls() if condition())

    def reply(self, kind: str, body: Json) -> None:
        """Answers the next "question" or "permission"."""
        waiting = next(found for _ in self._polls() if (found := self.api(f"/{kind}")))
        self.api(f"/{kind}/{waiting[0]['id']}/reply", body)

    def settle(self) -> None:
        """Waits until the script has been played and the session is idle."""
        self.until(lambda: self.played and not self.api("/session/status"))

    def quit(self) -> None:
        if self._open:
            with self._open:
                os.killpg(self._open.pid, signal.SIGKILL)
            self._open = None

    def _respond(self, post: Post) -> Response:
        if not post.path.endswith("/chat/completions"):
            return None
        request = _request(post.body)
        reply = self._answer(request)
        tools = map(_tool, reply.actions(request))
        return chat.stream(len(self.requests), reply.text, tools, WINDOW if reply.full else 100)


class Toasts:
    """Stands in for `Terminal`. Its screen is the toasts that the server sends to OpenCode's terminal interface."""

    def __init__(self, lab: OpenCode) -> None:
        self.lab = lab
        self.until = lab.until
        self.screen = ""
        self._start = 0

    def __enter__(self) -> Self:
        self.lab.attend()
        threading.Thread(target=self._listen, args=(self.lab.connect("/event"),), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.lab.quit()

    def _listen(self, events: http.client.HTTPResponse) -> None:
        # The stream breaks off when the server is closed.
        with events, contextlib.suppress(OSError, http.client.HTTPException):
            for line in events:
                if b'"tui.toast.show"' in line:
                    self.screen += json.loads(line.removeprefix(b"data:"))["properties"]["message"] + "\n"

    def expect(self, *steps: Step) -> None:
        self._start = self.lab.script(*steps, Reply())

    def type(self, text: str) -> None:
        self.lab.prompt(text)

    def finish(self) -> Turn:
        self.lab.settle()
        return Turn(self.lab.requests[self._start :], self.screen)

    def turn(self, prompt: str, *steps: Step) -> Turn:
        self.expect(*steps)
        self.type(prompt)
        return self.finish()


def _tool(action: Action) -> Tool:
    match action:
        case Shell(command):
            return Tool("bash", {"command": command})
        case Write(path, text):
            return Tool("write", {"filePath": path, "content": text})
        case Delegate(task):
            return Tool("task", {"subagent_type": "general", "description": "A task", "prompt": task})
        case Tool():
            return action


def _request(body: Json) -> Request:
    tools = chat.tool_names(body)
    kind: Kind
    if tools:
        kind = "main" if "task" in tools else "subagent"
    else:
        kind = "side" if "Generate a title" in json.dumps(body) else "compaction"
    return Request(kind, list(chat.parts(body)), body)
