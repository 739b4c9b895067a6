"""Claude Code in print mode. One process serves turn after turn."""

import json
import os
import queue
import signal
import subprocess
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .base import TIMEOUT, Lab, LabError, merge_json
from .script import Action, Delegate, Json, Kind, Part, Reply, Request, Shell, Tool, Write
from .server import Post, Response

KEY = "not-a-real-key-only-for-the-scripted-model"
FULL_WINDOW = 990_000


class Claude(Lab):
    host = "claude"

    def _configure(self) -> None:
        self.args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
        """Flags for the next start. In print mode, a call that would prompt is refused."""
        self._process: subprocess.Popen[str] | None = None
        self.env |= {
            "CLAUDE_CONFIG_DIR": str(self.config),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def settings(self, keys: Json) -> None:
        merge_json(self.config / "settings.json", keys)

    def interactive(self) -> list[str | Path]:
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        merge_json(self.config / ".claude.json", state)
        return [self.program, *self.args]

    def fork(self) -> None:
        """Makes the next turn the first of a fork."""
        self.quit()
        self._start("--fork-session")

    def type(self, prompt: str) -> None:
        """Sends a message without waiting. From a step, that is in mid-turn."""
        process = self._process or self._start()
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=process.stdin, flush=True)

    def wait(self) -> str:
        """Waits for a turn to end, and returns the events that were printed."""
        shown = []
        while line := self._lines.get(timeout=TIMEOUT):
            event = json.loads(line)
            if event.get("subtype") == "hook_response" and event["outcome"] == "error":
                self.hook_failures.append(line)
            elif not event.get("subtype", "").startswith("hook_"):
                shown.append(json.dumps(event, ensure_ascii=False))
            if event["type"] == "result":
                self.session = event["session_id"]
                return "\n".join(shown)
        raise LabError(f"claude exited:\n{(self.root / 'stderr').read_text()[-3000:]}")

    def quit(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise

    def _send(self, prompt: str) -> str:
        self.type(prompt)
        return self.wait()

    def _start(self, *flags: str) -> subprocess.Popen[str]:
        stream = ["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
        resume = ["--resume", self.session] if self.session else []
        with (self.root / "stderr").open("a") as stderr:
            self._process = subprocess.Popen(
                [self.program, *stream, "--include-hook-events", *resume, *flags, *self.args],
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                text=True,
                start_new_session=True,
            )
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=_pump, args=(self._process.stdout, self._lines), daemon=True).start()
        return self._process

    def _respond(self, post: Post) -> Response:
        if post.path.split("?")[0] != "/v1/messages":
            return None
        request = _request(post)
        reply = self._answer(request)
        return _events(post.body["model"], reply, [self._tool(action) for action in reply.actions(request)])

    def _tool(self, action: Action) -> Tool:
        match action:
            case Shell(command):
                return Tool("Bash", {"command": command})
            case Write(path, text):
                return Tool("Write", {"file_path": str(self.project / path), "content": text})
            case Delegate(task):
                return Tool("Agent", {"description": "help", "prompt": task, "run_in_background": False})
            case Tool():
                return action


def _pump(stream: IO[str], lines: queue.Queue[str]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put("")


def _texts(content: str | list[Json]) -> Iterator[str]:
    if isinstance(content, str):
        yield content
        return
    for block in content:
        if block["type"] == "tool_result":
            yield from _texts(block.get("content", ""))
        else:
            yield block.get("text") or json.dumps(block.get("input"), ensure_ascii=False)


def _request(post: Post) -> Request:
    parts = [
        Part(message["role"] == "assistant", text)
        for message in post.body["messages"]
        for text in _texts(message["content"])
    ]
    kind: Kind = "subagent" if "x-claude-code-agent-id" in post.headers else "main"
    if "create a detailed summary of" in Request(kind, parts, post.body).news:
        kind = "compaction"
    elif not post.body.get("tools"):
        kind = "side"
    return Request(kind, parts, post.body)


def _events(model: str, reply: Reply, tools: list[Tool]) -> Iterator[Json]:
    usage = {"input_tokens": FULL_WINDOW if reply.full else 100, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    blocks: list[tuple[Json, Json]] = []
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}))
    for tool in tools:
        start = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool.name, "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(tool.input)}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tools else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}
