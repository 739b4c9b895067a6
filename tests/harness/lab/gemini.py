"""Gemini CLI, headless. Each turn is a process, so each but the first is a resume."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from .base import Lab, merge_json
from .script import Action, Delegate, Json, Kind, Part, Request, Shell, Tool, Write
from .server import Post, Response

FULL_WINDOW = 700_000


class Gemini(Lab):
    host = "gemini"

    def _configure(self) -> None:
        self.args = ["--approval-mode", "yolo"]
        """Flags for each turn. The default mode hides the shell tool from a headless run."""
        self.env |= {
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GOOGLE_GEMINI_BASE_URL": self.url,
        }
        self.settings(
            {
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
            }
        )

    def settings(self, keys: Json) -> None:
        merge_json(self.config / "settings.json", keys)

    def interactive(self) -> list[str | Path]:
        # The terminal tests keep its real launcher, which the adapter has to see past.
        self.env.pop("GEMINI_CLI_NO_RELAUNCH", None)
        return [self.program, *self.args]

    def _send(self, prompt: str) -> str:
        resume = ["--resume", self.session] if self.session else []
        done = self.run(self.program, "--output-format", "stream-json", *self.args, *resume, stdin=prompt)
        self.session = json.loads(done.stdout.partition("\n")[0])["session_id"]
        self.hook_failures += re.findall(r"Hook.* failed.*", done.stderr)
        return done.stderr + done.stdout

    def _respond(self, post: Post) -> Response:
        if "countTokens" in post.path:
            return {"totalTokens": 100}
        request = _request(post)
        reply = self._answer(request)
        text = {"compaction": f"<state_snapshot>{reply.text}</state_snapshot>", "side": "{}"}.get(
            request.kind, reply.text
        )
        tools = [_tool(action) for action in reply.actions(request)]
        if request.kind == "subagent" and not tools:
            tools = [Tool("complete_task", {"result": {"response": text}})]
        parts: list[Json] = [{"text": text}] if text else []
        parts += [{"functionCall": {"name": tool.name, "args": tool.input}} for tool in tools]
        used = FULL_WINDOW if reply.full else len(json.dumps(post.body)) // 4
        response = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": used, "totalTokenCount": used},
        }
        return [response] if "streamGenerateContent" in post.path else response


def _tool(action: Action) -> Tool:
    match action:
        case Shell(command):
            return Tool("run_shell_command", {"command": command})
        case Write(path, text):
            return Tool("write_file", {"file_path": path, "content": text})
        case Delegate(task):
            return Tool("invoke_agent", {"agent_name": "generalist", "prompt": task})
        case Tool():
            return action


def _parts(contents: list[Json]) -> Iterator[Part]:
    for content in contents:
        for part in content["parts"]:
            if "functionResponse" in part:
                text = "\n".join(map(str, part["functionResponse"]["response"].values()))
            else:
                text = part.get("text") or json.dumps(part, ensure_ascii=False)
            yield Part(content["role"] == "model", text)


def _request(post: Post) -> Request:
    kind: Kind
    if "streamGenerateContent" in post.path:
        kind = "subagent" if '"name": "complete_task"' in json.dumps(post.body.get("tools")) else "main"
    else:
        kind = "compaction" if "state_snapshot" in json.dumps(post.body) else "side"
    return Request(kind, list(_parts(post.body["contents"])), post.body)
