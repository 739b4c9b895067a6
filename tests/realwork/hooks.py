"""A Claude Code session that exists only as the events it sends to the hook."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """What the hook printed for one event."""

    event: str
    body: Json

    def specific(self, name: str) -> Any:
        return self.body.get("hookSpecificOutput", {}).get(name)

    @property
    def is_denial(self) -> bool:
        return self.specific("permissionDecision") in ("deny", "ask")

    @property
    def to_user(self) -> str:
        return str(self.body.get("systemMessage") or "")

    @property
    def to_model(self) -> str:
        texts = self.specific("permissionDecisionReason"), self.specific("additionalContext"), self.body.get("reason")
        return "\n".join(text for text in texts if text)

    def __str__(self) -> str:
        return f"{self.event}: {self.to_user or self.to_model or json.dumps(self.body)}"


class Session:
    """Each session has its own home and data directory, so that no session can excuse another's changes.

    The methods return only the replies that are not empty.
    """

    def __init__(self, name: str, program: Path, project: Path, home: Path, compiled: Path) -> None:
        self.name, self.program, self.project, self.home = name, program, project, home
        self.numbers = count(1)
        data = home / "data"
        data.mkdir(parents=True)
        (data / "compiled").symlink_to(compiled)
        self.environment = {
            "HOME": str(home),
            "INTENT_REVIEW_HOME": str(data),
            "CLAUDE_PID": str(os.getpid()),
            "CLAUDE_PROJECT_DIR": str(project),
        }

    def cli(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self.program), *arguments]
        return subprocess.run(
            command, input=stdin, cwd=self.project, env=self.environment, capture_output=True, text=True, timeout=120
        )

    def send(self, event: str, **fields: Any) -> list[Reply]:
        common = {
            "hook_event_name": event,
            "session_id": self.name,
            "cwd": str(self.project),
            "transcript_path": str(self.home / "transcript.jsonl"),
        }
        done = self.cli("hook", "--host", "claude", stdin=json.dumps(common | fields))
        if done.returncode or done.stderr:
            raise RuntimeError(f"The hook failed on {event} with status {done.returncode}: {done.stderr}")
        body = json.loads(done.stdout or "{}")
        return [Reply(event, body)] if body else []

    def call(self, tool: str, arguments: Json) -> Json:
        """Returns the fields that the events of one new call share."""
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call-{next(self.numbers)}"}

    def before(self, call: Json) -> list[Reply]:
        return self.send("PreToolUse", **call)

    def after(self, call: Json, output: str = "", status: int = 0) -> list[Reply]:
        if status:
            replies = self.send("PostToolUseFailure", **call, error=f"Exit code {status}\n{output}")
        else:
            response = {"stdout": output, "stderr": "", "interrupted": False}
            replies = self.send("PostToolUse", **call, tool_response=response)
        return replies + self.end_batch()

    def end_batch(self) -> list[Reply]:
        return self.send("PostToolBatch", tool_calls=[])

    def stop(self) -> list[Reply]:
        return self.send("Stop", stop_hook_active=False)

    def own_command(self, command: str) -> list[Reply]:
        """Runs one of the commands that the hook carries out for the agent, and replaces with an `echo`."""
        call = self.call("Bash", {"command": command})
        replies = self.before(call)
        replaced = replies[0].specific("updatedInput") if replies else None
        if not replaced:
            return replies + self.end_batch()
        return replies + self.after(call | {"tool_input": replaced})

    def prompt(self, text: str, rule: Json | None = None) -> list[Reply]:
        """Sends the user's message and submits its review. The request for a review is not among the replies."""
        asked = self.send("UserPromptSubmit", prompt=text, prompt_id=f"prompt-{next(self.numbers)}")
        reviews = re.findall(r"intent-review submit (r[\w-]+)", "".join(reply.to_model for reply in asked))
        if not reviews:
            raise RuntimeError(f"The hook asked for no review: {asked}")
        changes = [{"op": "add", "id": "c1", "text": text, "source_quote": text, "rules": [rule]}] if rule else []
        submitted = self.own_command(f"intent-review submit {reviews[-1]} <<'EOF'\n{json.dumps(changes)}\nEOF")
        if not submitted or not submitted[0].specific("updatedInput"):
            raise RuntimeError(f"The review was not recorded: {submitted}")
        notices = [reply for reply in asked + submitted[:1] if reply.to_user and not rule]
        return notices + submitted[1:]
