"""Copies the mod API's types out of the real Claude Code, to the given file. They are not ours to commit."""

import shutil
import sys

from lab import Claude, network

if __name__ == "__main__":
    network.isolate()
    with Claude() as claude:
        claude.turn("/plugin-authoring")
        shutil.copy(next(claude.root.rglob("claude-code.d.ts")), sys.argv[1])
