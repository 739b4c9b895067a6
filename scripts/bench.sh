#!/usr/bin/env bash
# Times a built binary beside other programs, and prints the tables of docs/performance.md.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/toolchain.sh
. "$root/scripts/toolchain.sh"

[ $# -eq 1 ] || fail "usage: scripts/bench.sh BINARY" "./x bench builds the binary and runs this"
[ -x "$1" ] || fail "$1 is not a program" "run ./x build"
has python3 || fail "python3 is not on PATH" "install Python 3.11 or later"
PROGRAM_UNDER_TEST=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
cd "$root"
need_rust
need_npm host/benches

# The real programs, since a version manager's launcher would be timed with them.
BENCH_PYTHON=$(python3 -c 'import sys; print(sys.executable)')
BENCH_NODE=$(node -p process.execPath)
BENCH_GUARD=$root/host/benches/node_modules/cc-safety-net/dist/bin/cc-safety-net.js
export PROGRAM_UNDER_TEST BENCH_PYTHON BENCH_NODE BENCH_GUARD
cargo bench --quiet --package intent-review --bench speed
