"""Fixtures: an empty `project`, and `start`, which opens it in the named host."""

import os
import shlex
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from builds import BINARY, CACHE, Build
from hosts import HOSTS, Embedding, Host, Shim


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--embedding", help="test this command, which speaks the line protocol, instead of the examples")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "any_host" in metafunc.fixturenames:
        metafunc.parametrize("any_host", ["given"] if metafunc.config.getoption("embedding") else HOSTS)


@pytest.fixture(scope="session")
def build(tmp_path_factory: pytest.TempPathFactory) -> Build:
    """The component as an embedder gets it."""
    folder = tmp_path_factory.mktemp("export")
    for command in (["export", str(folder)], ["compile"]):
        subprocess.run([BINARY, "component", *command], env={"INTENT_REVIEW_HOME": str(CACHE)}, check=True)
    return Build.of(folder / "intent-review.wasm", folder / "node")


@pytest.fixture
def project(tmp_path: Path) -> Path:
    folder = tmp_path.resolve() / "주문 data"
    folder.mkdir()
    return folder


@pytest.fixture
def env(tmp_path: Path) -> dict[str, str]:
    (tmp_path / "data").mkdir()
    (tmp_path / "data/compiled").symlink_to(CACHE / "compiled")
    homes = {"HOME": tmp_path / "home", "INTENT_REVIEW_HOME": tmp_path / "data", "XDG_CACHE_HOME": CACHE}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | {name: str(path) for name, path in homes.items()}


@pytest.fixture
def shim(project: Path, env: dict[str, str]) -> Shim:
    return Shim(BINARY, project, env)


@pytest.fixture
def start(build: Build, shim: Shim, pytestconfig: pytest.Config) -> Iterator[Callable[[str], Host]]:
    started: list[Embedding] = []

    def start_host(name: str) -> Host:
        if name == "shim":
            return shim
        command = shlex.split(pytestconfig.getoption("embedding")) if name == "given" else build.command(name)
        started.append(Embedding([*command, shim.project], shim.env))
        return started[-1]

    yield start_host
    for embedding in started:
        embedding.close()
