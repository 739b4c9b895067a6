#!/usr/bin/env bash
# Lints and type-checks the Claude Code mod, with the tools in js/. Installs what it needs.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh

TYPES=target/claude-code.d.ts

need_npm js
if [ ! "$TYPES" -nt tests/harness/package-lock.json ]; then
    need_python
    need_npm tests/harness
    mkdir -p target
    "$VENV/bin/python" tests/harness/mod_types.py "$TYPES"
fi
js/node_modules/.bin/biome ci --error-on-warnings --indent-style=space --line-width=120 plugin/claude/mod
js/node_modules/.bin/tsc --project plugin
