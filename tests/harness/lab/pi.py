"""pi. Headless, each turn is a process."""

import functools
import os
import shutil
import subprocess
import uuid
from pathlib import Path

from . import chat
from .base import Lab, LabError, UnavailableError, merge_json
from .script import Action, Delegate, Json, Request, Shell, Tool, Write
from .server import Post, Response

WINDOW = 200_000
OLDEST_NODE = (22, 19)


class Pi(Lab):
    host = "pi"

    def __init__(self) -> None:
        self._node = _recent_node()
        super().__init__()

    def _configure(self) -> None:
        self.config /= "agent"
        self.config.mkdir()
        self.args: list[str] = []
        """More arguments for each headless turn."""
        (self.root / "bin/node").unlink()
        (self.root / "bin/node").symlink_to(self._node)
        self.env["PI_OFFLINE"] = "1"
        model = {"id": "scripted", "contextWindow": WINDOW}
        provider = {"baseUrl": self.url, "api": "openai-completions", "apiKey": "dummy", "models": [model]}
        merge_json(self.config / "models.json", {"providers": {"lab": provider}})
        # By default, a compaction keeps more of the conversation than a test has.
        self.settings({"defaultProvider": "lab", "defaultModel": "scripted", "compaction": {"keepRecentTokens": 1}})

    def settings(self, keys: Json) -> None:
        merge_json(self.config / "settings.json", keys)

    def install(self) -> None:
        """Also trusts the folder, as the user would at pi's first start there."""
        super().install()
        merge_json(self.config / "trust.json", {str(self.cwd): True})

    def _send(self, prompt: str) -> str:
        self.session = self.session or str(uuid.uuid4())
        done = self.run(self.program, "--session-id", self.session, *self.args, "--print", stdin=prompt)
        self.hook_failures += [line for line in done.stderr.splitlines() if line.startswith("Extension error")]
        return done.stderr

    def _respond(self, post: Post) -> Response:
        if not post.path.endswith("/chat/completions"):
            return None
        request = Request(
            "main" if chat.tool_names(post.body) else "compaction", list(chat.parts(post.body)), post.body
        )
        reply = self._answer(request)
        tools = map(_tool, reply.actions(request))
        return chat.stream(len(self.requests), reply.text, tools, WINDOW - 1000 if reply.full else 100)


@functools.cache
def _recent_node() -> str:
    """The one on PATH, or else the one that ./x has installed."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    for node in filter(None, map(shutil.which, ["node", str(cache / "intent-review/node/bin/node")])):
        version = subprocess.check_output([node, "--version"], text=True).removeprefix("v").split(".")
        if (int(version[0]), int(version[1])) >= OLDEST_NODE:
            return node
    raise UnavailableError("pi needs Node 22.19 or later: run ./x test-harness")


def _tool(action: Action) -> Tool:
    match action:
        case Shell(command):
            return Tool("bash", {"command": command})
        case Write(path, text):
            return Tool("write", {"path": path, "content": text})
        case Delegate():
            raise LabError("pi has no subagents")
        case Tool():
            return action
