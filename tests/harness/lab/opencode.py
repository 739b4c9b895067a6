"""OpenCode. Headless, each turn is a process; `attend` keeps a server open, as its terminal interface does."""

import json
import os
import signal
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from typing import Any

from .base import TIMEOUT, Lab, LabError, merge_json
from .script import Action, Delegate, Json, Kind, Part, Request, Shell, Tool, Write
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
        done = self.run(self.program, "run", "--format", "json", *self.args, *resume, stdin=prompt)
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
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._address + path, data, {"content-type": "application/json"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
            return json.loads(response.read() or "null")

    def prompt(self, text: str) -> None:
        self.api(f"/session/{self.session}/prompt_async", {"parts": [{"type": "text", "text": text}]})

    def _polls(self) -> Iterator[None]:
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            self.check()
            yield
            time.sleep(0.2)
        raise LabError("OpenCode did not get that far")

    def reply(self, kind: str, body: Json) -> None:
        """Answers the next "question" or "permission"."""
        waiting = next(found for _ in self._polls() if (found := self.api(f"/{kind}")))
        self.api(f"/{kind}/{waiting[0]['id']}/reply", body)

    def settle(self) -> None:
        """Waits until the script has been played and the session is idle."""
        next(True for _ in self._polls() if self.played and not self.api("/session/status"))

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
        calls = [
            {
                "index": index,
                "id": f"call-{len(self.requests)}-{index}",
                "function": {"name": tool.name, "arguments": json.dumps(tool.input)},
            }
            for index, tool in enumerate(map(_tool, reply.actions(request)))
        ]
        choice = {"delta": {"content": reply.text, "tool_calls": calls}}
        end: Json = {"delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
        usage = {"prompt_tokens": WINDOW if reply.full else 100, "completion_tokens": 1}
        return [{"choices": [choice]}, {"choices": [end], "usage": usage}]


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


def _parts(messages: list[Json]) -> Iterator[Part]:
    for message in messages:
        content = message.get("content") or ""
        texts = [content] if isinstance(content, str) else [part["text"] for part in content]
        texts += [json.dumps(call, ensure_ascii=False) for call in message.get("tool_calls", [])]
        if message["role"] != "system":
            yield from (Part(message["role"] == "assistant", text) for text in texts)


def _request(body: Json) -> Request:
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    kind: Kind
    if tools:
        kind = "main" if "task" in tools else "subagent"
    else:
        kind = "side" if "Generate a title" in json.dumps(body) else "compaction"
    return Request(kind, list(_parts(body["messages"])), body)
