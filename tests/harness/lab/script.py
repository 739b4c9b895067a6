"""What the scripted model sees and says, in the same terms for every harness."""

import json
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Kind = Literal["main", "subagent", "compaction", "side"]
"""Who asks. "side" is a chore of the harness, such as finding a title."""


@dataclass(frozen=True)
class Part:
    """One piece of a conversation: a message's text, a tool call or its result."""

    from_model: bool
    text: str


@dataclass(frozen=True)
class Request:
    """One request, as the model received it."""

    kind: Kind
    parts: Sequence[Part] = field(repr=False)
    body: Json = field(repr=False)

    @property
    def text(self) -> str:
        """The whole conversation, the model's own earlier calls included."""
        return "\n".join(part.text for part in self.parts)

    @property
    def told(self) -> str:
        """The conversation without the model's own words."""
        return "\n".join(part.text for part in self.parts if not part.from_model)

    @property
    def news(self) -> str:
        """What came after the model last spoke."""
        start = max((index + 1 for index, part in enumerate(self.parts) if part.from_model), default=0)
        return "\n".join(part.text for part in self.parts[start:])

    @property
    def review(self) -> str:
        """The id of the review that the model was last asked for."""
        found: list[str] = re.findall(r"intent-review submit (r\d+-\w+)", self.told)
        assert found, f"the model was not asked for a review:\n{self.news}"
        return found[-1]


@dataclass(frozen=True)
class Tool:
    """A call in the harness's own terms. Text as `input` is for a free-form tool."""

    name: str
    input: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Write:
    """Writes a file with the harness's file tool. The path starts at the project."""

    path: str
    text: str


@dataclass(frozen=True)
class Delegate:
    """Starts a subagent that knows only `task`. It plays the turn's `subagent` steps."""

    task: str


class Submit:
    """Submits the latest review with these operations."""

    def __init__(self, *operations: Json) -> None:
        self.operations = operations

    def shell(self, request: Request) -> Shell:
        command = f"intent-review submit {request.review}"
        if self.operations:
            command += f" <<'EOF'\n{json.dumps(self.operations, ensure_ascii=False)}\nEOF"
        return Shell(command)


Action = Tool | Shell | Write | Delegate
Call = Action | Submit


class Reply:
    """One model response. `full` reports a full context window, so that the harness compacts."""

    def __init__(self, *calls: Call, text: str = "", full: bool = False) -> None:
        self.calls = calls
        self.text = text or ("" if calls else "done")
        self.full = full

    def actions(self, request: Request) -> list[Action]:
        return [call.shell(request) if isinstance(call, Submit) else call for call in self.calls]


Step = Reply | Call | Callable[[Request], Reply | Call]


class Hold:
    """A step that keeps the model thinking until the test releases it."""

    def __init__(self, then: Reply | Call) -> None:
        self.then = then
        self.reached = threading.Event()
        self.released = threading.Event()

    def __call__(self, _: Request) -> Reply | Call:
        self.reached.set()
        self.released.wait()
        return self.then


def play(step: Step, request: Request) -> Reply:
    said = step(request) if callable(step) else step
    return said if isinstance(said, Reply) else Reply(said)


@dataclass(frozen=True)
class Turn:
    """What one user message led to."""

    requests: Sequence[Request]
    shown: str = field(repr=False)
    """What the harness printed for the user."""

    def of(self, kind: Kind) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    @property
    def main(self) -> list[Request]:
        return self.of("main")

    @property
    def first(self) -> Request:
        return self.main[0]

    @property
    def last(self) -> Request:
        return self.main[-1]

    def after(self, step: int) -> Request:
        """The request that carries the outcome of that step, counted from 0."""
        return self.main[step + 1]
