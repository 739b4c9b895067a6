"""A git project and a user who watches, for the tests that run in several harnesses."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from lab import Claude, Codex, Gemini, Lab, Terminal
from lab.opencode import OpenCode, Toasts

LABS: dict[str, type[Lab]] = {"claude": Claude, "codex": Codex, "gemini": Gemini, "opencode": OpenCode}


@pytest.fixture(name="lab", params=list(LABS))
def every_lab(request: pytest.FixtureRequest) -> Iterator[Lab]:
    """Takes the place of `lab` in a module that imports it, so that its tests run in OpenCode too."""
    with LABS[request.param]() as lab:
        yield lab


def attend(lab: Lab) -> Terminal | Toasts:
    """Opens what the user looks at. Without it, Codex shows no notice and OpenCode has no Stop."""
    return Toasts(lab) if isinstance(lab, OpenCode) else Terminal(lab)


def plain(screen: str) -> str:
    """The words on a screen, without its line breaks or the backticks that only some harnesses show."""
    return " ".join(screen.replace("`", "").split())


def commit_everything(lab: Lab) -> None:
    lab.run("git", "init", "--initial-branch", "main")
    lab.run("git", "add", ".")
    lab.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Start")


def let_the_agent_use_git(lab: Lab) -> None:
    """Makes a git project in which the agent can commit and change branches."""
    lab.write("README.md", "An example.\n")
    commit_everything(lab)
    lab.run("git", "config", "user.name", "test")
    lab.run("git", "config", "user.email", "test@example.com")
    if isinstance(lab, Codex):
        # Its sandbox keeps `.git` read-only unless the user names that folder.
        lab.args += ["--add-dir", str(lab.project / ".git")]


def add_remote(lab: Lab) -> None:
    # The remote is in the one place outside the project to which Codex's sandbox lets a command write.
    remote = Path(lab.env["TMPDIR"]) / "remote.git"
    lab.run("git", "init", "--bare", remote)
    lab.run("git", "remote", "add", "origin", remote)
