"""Copilot CLI. Headless, each turn is a process."""

import json
import threading
import uuid
from pathlib import Path

from . import chat
from .base import TIMEOUT, Lab, LabError
from .script import Action, Delegate, Json, Kind, Request, Shell, Tool, Write
from .server import Post, Response

WINDOW = 200_000
FAILED = "intent-review has failed"


class Copilot(Lab):
    host = "copilot"

    def _configure(self) -> None:
        self.args: list[str] = []
        """Flags for each start of the harness."""
        self._compacted = threading.Event()
        self._compacted.set()
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(WINDOW),
            "COPILOT_MODEL": "scripted",
            # This also trusts the folder, without which it loads none of a project's hooks.
            "COPILOT_ALLOW_ALL": "true",
        }

    def interactive(self) -> list[str | Path]:
        return [self.program, *self.args]

    def _send(self, prompt: str) -> str:
        self.session = self.session or str(uuid.uuid4())
        done = self.run(self.program, "--session-id", self.session, *self.args, stdin=prompt, check=False)
        # It also fails when a hook keeps the prompt from the model.
        if done.returncode and not prompt.startswith("intent-review "):
            raise LabError(f"copilot exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        self.hook_failures += [line for line in done.stdout.splitlines() if FAILED in line]
        return done.stdout + done.stderr

    def _respond(self, post: Post) -> Response:
        if not post.path.endswith("/chat/completions"):
            return None
        request = Request(_kind(post.body), list(chat.parts(post.body)), post.body)
        # It compacts in the background, beside the next request. That one waits, so that the order is always the same.
        if request.kind != "compaction":
            self._compacted.wait(TIMEOUT)
        reply = self._answer(request)
        if request.kind == "compaction":
            self._compacted.set()
        elif reply.full:
            self._compacted.clear()
        tools = map(self._tool, reply.actions(request))
        return chat.stream(len(self.requests), reply.text, tools, WINDOW if reply.full else 100)

    def _tool(self, action: Action) -> Tool:
        match action:
            case Shell(command):
                return Tool("bash", {"command": command, "description": "A command"})
            case Write(path, text):
                return Tool("create", {"path": str(self.project / path), "file_text": text})
            case Delegate(task):
                return Tool("task", {"agent_type": "task", "name": "helper", "description": "A task", "prompt": task})
            case Tool():
                return action


def _kind(body: Json) -> Kind:
    if "respond only with the summary text" in json.dumps(body["messages"][-1]):
        return "compaction"
    if not chat.tool_names(body):
        return "side"
    return "main" if "You are the GitHub Copilot CLI" in json.dumps(body["messages"][0])[:200] else "subagent"
