"""The kinds of step that a piece of work consists of."""

from dataclasses import dataclass

READ_ONLY = frozenset({"read-only"})


@dataclass(frozen=True)
class Shell:
    """The agent runs a command.

    The sessions whose rules rightly forbid it get no events, so to them it is something that the user did.
    """

    command: str
    forbidden_by: frozenset[str] = frozenset()
    fails: bool = False


@dataclass(frozen=True)
class Edit:
    """The agent adds a line at the end of a file, with its Write tool."""

    path: str
    line: str
    forbidden_by: frozenset[str] = READ_ONLY


@dataclass(frozen=True)
class User:
    """The user runs a command in their own terminal, between two of the agent's calls."""

    command: str


@dataclass(frozen=True)
class Turn:
    prompt: str
    steps: tuple[Shell | Edit | User, ...]
