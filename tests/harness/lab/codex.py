"""Codex CLI through `codex exec`. Each turn is a process, so each but the first is a resume."""

import json
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from .base import Lab
from .script import Action, Delegate, Json, Kind, Part, Reply, Request, Shell, Tool, Write
from .server import Post, Response

CODE_MODEL = "gpt-6.2-sol"
"""Calls tools from JavaScript, as nearly all of Codex's models do."""
DIRECT_MODEL = "gpt-5.5"
TOKEN_LIMIT = 1_000_000


class Codex(Lab):
    host = "codex"

    def _configure(self) -> None:
        self.model = CODE_MODEL
        self.sandbox = "workspace-write"
        self.args = ["--dangerously-bypass-hook-trust"]
        """Flags for `exec`. This one is Codex's way to run unreviewed hooks in automation, for one process."""
        self._forking = False
        self.env |= {"CODEX_HOME": str(self.config), "LAB_API_KEY": "dummy"}
        (self.config / "config.toml").write_text(f"""\
model_provider = "lab"
model_auto_compact_token_limit = {TOKEN_LIMIT}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true  # or the throwaway home would be writable

[model_providers.lab]
name = "lab"
base_url = "{self.url}/v1"
env_key = "LAB_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects."{self.project}"]
trust_level = "trusted"
""")

    def settings(self, tables: str) -> None:
        """Adds tables to `config.toml`."""
        with (self.config / "config.toml").open("a") as config:
            config.write(f"\n{tables}\n")

    def interactive(self) -> list[str | Path]:
        # Its background server would outlive the test.
        return [self.program, "--no-daemon", "--model", self.model, "--sandbox", self.sandbox, *self.args]

    def move_to(self, folder: Path) -> None:
        super().move_to(folder)
        self.settings(f'[projects."{folder}"]\ntrust_level = "trusted"')
        self.args += ["--cd", str(folder)]

    def fork(self) -> None:
        """Makes the next turn the first of a fork."""
        self._forking = True

    def _send(self, prompt: str) -> str:
        flags = ["--skip-git-repo-check", "--model", self.model, "--sandbox", self.sandbox, *self.args]
        session = ["fork" if self._forking else "resume", self.session] if self.session else []
        self._forking = False
        # Not --json, which leaves out what became of the hooks.
        done = self.run(self.program, "exec", *flags, *session, "-", stdin=prompt)
        self.session = done.stderr.partition("session id: ")[2].split()[0]
        self.hook_failures += re.findall(r"^hook: \w+ Failed", done.stderr, re.MULTILINE)
        return done.stderr + done.stdout

    def _respond(self, post: Post) -> Response:
        request = _request(post)
        reply = self._answer(request)
        return _events(reply, self._tools(reply.actions(request)))

    def _tools(self, actions: list[Action]) -> list[Tool]:
        tools = [_direct(action) for action in actions]
        if self.model == DIRECT_MODEL or not actions or not all(isinstance(a, Shell | Write) for a in actions):
            return tools
        # Codex's own prompt asks the model to batch calls in this way.
        calls = ", ".join(f"tools.{tool.name}({json.dumps(tool.input, ensure_ascii=False)})" for tool in tools)
        script = f"for (const result of await Promise.all([{calls}])) text(result.output ?? result)"
        return [Tool("exec", f'// @exec: {{"yield_time_ms": 120000}}\n{script}')]


def _direct(action: Action) -> Tool:
    match action:
        case Shell(command):
            return Tool("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})
        case Write(path, text):
            lines = "".join(f"+{line}\n" for line in text.splitlines())
            return Tool("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n")
        case Delegate(task):
            return Tool("spawn_agent", {"task_name": "help", "message": task, "fork_turns": "none"}, "collaboration")
        case Tool():
            return action


def _part(item: Json) -> Part:
    value = next((item[key] for key in ("content", "output", "arguments", "input") if key in item), "")
    text = "\n".join(piece.get("text", "") for piece in value) if isinstance(value, list) else str(value)
    return Part(item.get("role") == "assistant" or item["type"].endswith("_call"), text)


def _request(post: Post) -> Request:
    metadata = json.loads(post.headers["x-codex-turn-metadata"])
    kinds: dict[str, Kind] = {"user": "main", "subagent": "subagent"}
    kind = kinds.get(metadata.get("thread_source", "user"), "side")
    if metadata["request_kind"] == "compaction":
        kind = "compaction"
    return Request(kind, [_part(item) for item in post.body["input"]], post.body)


def _events(reply: Reply, tools: list[Tool]) -> Iterator[Json]:
    tag = uuid.uuid4().hex
    items: list[Json] = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text}]
        items.append({"type": "message", "id": f"msg_{tag}", "role": "assistant", "content": content})
    for index, tool in enumerate(tools):
        item: Json = {"name": tool.name, "call_id": f"call_{tag}_{index}", "namespace": tool.namespace}
        if isinstance(tool.input, str):
            items.append(item | {"type": "custom_tool_call", "input": tool.input})
        else:
            items.append(item | {"type": "function_call", "arguments": json.dumps(tool.input, ensure_ascii=False)})
    used = TOKEN_LIMIT + 1 if reply.full else 100
    usage = {"input_tokens": used, "output_tokens": 0, "total_tokens": used}
    yield {"type": "response.created", "response": {"id": f"resp_{tag}"}}
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{tag}", "usage": usage}}
