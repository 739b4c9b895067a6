"""Copilot CLI, headless. We do not support it, but it runs the hooks in a project's Claude Code settings."""

import json

from .base import Lab
from .script import Json, Part, Request, Tool
from .server import Post, Response


class Copilot(Lab):
    host = "copilot"

    def _configure(self) -> None:
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "scripted",
            # This also trusts the folder, without which it loads no hooks.
            "COPILOT_ALLOW_ALL": "true",
        }

    def install(self) -> None:
        self.cli("init", "--host", "claude", "--scope", "project")

    def _send(self, prompt: str) -> str:
        """Each turn is a new session."""
        return self.run(self.program, "--prompt", prompt).stdout

    def _respond(self, post: Post) -> Response:
        parts = [Part(each["role"] == "assistant", str(each.get("content"))) for each in post.body["messages"][1:]]
        request = Request("main", parts, post.body)
        reply = self._answer(request)
        calls = [
            {
                "index": index,
                "id": f"call-{len(self.requests)}-{index}",
                "type": "function",
                "function": {"name": tool.name, "arguments": json.dumps(tool.input)},
            }
            for index, tool in enumerate(reply.actions(request))
            if isinstance(tool, Tool)
        ]
        delta: Json = {"role": "assistant", "content": reply.text} | ({"tool_calls": calls} if calls else {})
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        return [{"id": "scripted", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]}]
