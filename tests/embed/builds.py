"""Makes what the tests run: the exported component, the probe, and jco's output."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from hosts import REPOSITORY

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", REPOSITORY / "target"))
BINARY = Path(os.environ.get("INTENT_REVIEW_BIN", TARGET / "bin/intent-review"))
EXAMPLES = REPOSITORY / "examples"
JCO = EXAMPLES / "node/node_modules/.bin/jco"
CACHE = TARGET / "embed-cache"
"""Compiled code, kept between runs."""


@dataclass(frozen=True)
class Build:
    """A component, with a copy of the Node example that has transpiled it."""

    wasm: Path
    node: Path

    @classmethod
    def of(cls, wasm: Path, folder: Path) -> "Build":
        shutil.copytree(EXAMPLES / "node", folder, ignore=shutil.ignore_patterns("node_modules", "generated"))
        (folder / "node_modules").symlink_to(EXAMPLES / "node/node_modules")
        subprocess.run(["npm", "run", "--silent", "transpile", "--", wasm], cwd=folder, check=True)
        return cls(wasm, folder)

    def command(self, embedding: str) -> list[str | Path]:
        """The embedding's command line, but for the project."""
        commands: dict[str, list[str | Path]] = {
            "python": [sys.executable, EXAMPLES / "python/lines.py", self.wasm],
            "node": ["node", self.node / "lines.js"],
            "opencode": ["node", REPOSITORY / "tests/embed/opencode_lines.mjs", self.wasm],
            "rust": [TARGET / "release/examples/lines"],
        }
        return commands[embedding]


def build_probe() -> Path:
    folder = TARGET / "component"
    cargo = ["cargo", "build", "--quiet", "--profile", "guest", "--target", "wasm32-unknown-unknown", "--target-dir"]
    subprocess.run([*cargo, folder], cwd=REPOSITORY / "tests/embed/probe", check=True)
    return folder / "wasm32-unknown-unknown/guest/sandbox_probe.wasm"
