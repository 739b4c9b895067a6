"""The example that docs/embedding.md walks through."""

import subprocess
import sys
from pathlib import Path

from builds import EXAMPLES, Build


def test_the_python_loop_is_gated_and_keeps_the_original(build: Build, project: Path, env: dict[str, str]) -> None:
    (project / "orders.csv").write_text("original\n")

    argv: list[str | Path] = [sys.executable, EXAMPLES / "python/agent.py", build.wasm, project]
    shown = subprocess.run(argv, env=env, capture_output=True, text=True, check=True).stdout

    assert shown.index("has not been checked for constraints") < shown.index("breaks a constraint")
    assert (project / "orders.csv").read_text() == "original\n"
    assert (project / "clean.csv").read_text() == "cleaned\n"
