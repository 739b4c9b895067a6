"""Fixtures: each harness's name is a lab. `lab` runs a test in the first three, or in those that it is given."""

import contextlib
import os
from collections.abc import Generator, Iterator

import pytest

from lab import Claude, Codex, Copilot, Gemini, Lab, OpenCode, Pi, UnavailableError, network


def pytest_configure() -> None:
    # A lab refuses to start outside the namespace, and says why.
    with contextlib.suppress(OSError):
        network.isolate()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Skips a test that this machine cannot run, except in CI, where it fails."""
    if call.excinfo and call.excinfo.errisinstance(UnavailableError) and os.environ.get("CI") != "true":
        with pytest.raises(pytest.skip.Exception) as skipped:
            pytest.skip(str(call.excinfo.value))
        call.excinfo = skipped
    return (yield)


@pytest.fixture
def claude() -> Iterator[Claude]:
    with Claude() as lab:
        yield lab


@pytest.fixture
def codex() -> Iterator[Codex]:
    with Codex() as lab:
        yield lab


@pytest.fixture
def gemini() -> Iterator[Gemini]:
    with Gemini() as lab:
        yield lab


@pytest.fixture
def opencode() -> Iterator[OpenCode]:
    with OpenCode() as lab:
        yield lab


@pytest.fixture
def copilot() -> Iterator[Copilot]:
    with Copilot() as lab:
        yield lab


@pytest.fixture
def pi() -> Iterator[Pi]:
    with Pi() as lab:
        yield lab


@pytest.fixture(params=["claude", "codex", "gemini"])
def lab(request: pytest.FixtureRequest) -> Lab:
    chosen: Lab = request.getfixturevalue(request.param)
    return chosen


@pytest.fixture
def hooked(lab: Lab) -> Iterator[Lab]:
    """Each lab with our hooks in its project. Harnesses fail open, so none may have refused a reply."""
    lab.install()
    yield lab
    assert not lab.hook_failures
