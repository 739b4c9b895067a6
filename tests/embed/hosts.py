"""Every host of the component behind one interface: the line protocol of conformance/README.md."""

import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

Json = dict[str, Any]
REPOSITORY = Path(__file__).resolve().parents[2]
HOSTS = ["shim", "rust", "python", "node", "opencode"]
TIMEOUT = 180


@dataclass(frozen=True)
class Verdict:
    decision: str
    text: str | None = None
    context: str | None = None
    notice: str | None = None

    @property
    def model(self) -> str:
        """All that the model is told."""
        return f"{self.text or ''}\n{self.context or ''}"

    @property
    def reviews(self) -> list[str]:
        return re.findall(r"intent-review submit (r\d+-\w+)", self.model)


class Host(Protocol):
    def __call__(self, event: Json) -> Verdict: ...


class Embedding:
    """A program that speaks the line protocol."""

    def __init__(self, argv: Sequence[str | Path], env: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(argv, env=env, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")

    def __call__(self, event: Json) -> Verdict:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps(event), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            raise ChildProcessError(f"the embedding ended:\n{self.process.communicate()[1]}")
        return Verdict(**json.loads(line))

    def close(self) -> None:
        with self.process:
            self.process.kill()


@dataclass(frozen=True)
class Shim:
    """The `intent-review` program, given each event as Claude Code would give it."""

    binary: Path
    project: Path
    env: dict[str, str]

    def cli(self, *args: str, stdin: str = "") -> str:
        argv = [str(self.binary), *args]
        done = subprocess.run(
            argv, input=stdin, cwd=self.project, env=self.env, capture_output=True, encoding="utf-8", timeout=TIMEOUT
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def __call__(self, event: Json) -> Verdict:
        payload = {"session_id": event["session"], "cwd": str(self.project), **self._payload(event)}
        if "agent" in event:
            payload |= {"agent_id": event["agent"], "agent_type": "general-purpose"}
        reply = json.loads(self.cli("hook", "--host", "claude", stdin=json.dumps(payload)) or "{}")
        specific = reply.get("hookSpecificOutput", {})
        if "stop" in event and "additionalContext" in specific:
            decision, text = "keep-going", specific.pop("additionalContext")
        elif "updatedInput" in specific:
            decision, text = "substitute", specific["updatedInput"]["command"]
        elif reply.get("decision") == "block":
            decision, text = "keep-going" if "stop" in event else "withhold", reply["reason"]
        else:
            decision, text = specific.get("permissionDecision", "pass"), specific.get("permissionDecisionReason")
        return Verdict(decision, text, specific.get("additionalContext"), reply.get("systemMessage"))

    def _payload(self, event: Json) -> Json:
        match event:
            case {"start": _, "agent": _}:
                return {"hook_event_name": "SubagentStart"}
            case {"start": kind}:
                source = {"fresh": "startup", "resumed": "resume", "compacted": "compact"}[kind]
                return {"hook_event_name": "SessionStart", "source": source}
            case {"message": text}:
                return {"hook_event_name": "UserPromptSubmit", "prompt": text}
            case {"stop": again}:
                return {"hook_event_name": "Stop", "stop_hook_active": again}
            case {"shell": command}:
                tool, arguments = "Bash", {"command": command}
            case {"read": path}:
                tool, arguments = "Read", {"file_path": str(self.project / path)}
            case _:
                tool, arguments = "Write", {"file_path": str(self.project / event["write"]), "content": event["text"]}
        name = {None: "PreToolUse", True: "PostToolUse", False: "PostToolUseFailure"}[event.get("succeeded")]
        return {"hook_event_name": name, "tool_name": tool, "tool_input": arguments}


def submission(review: str, changes: Sequence[Json]) -> str:
    return f"intent-review submit {review} <<'EOF'\n{json.dumps(changes)}\nEOF"
