#!/usr/bin/env bash
# Tests of the embeddings, and the files that are made from the WIT. Installs what it needs.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh

usage() {
    cat <<'END'
usage: scripts/embed.sh TASK [ARGUMENTS]

  test       run tests/embed; arguments go to pytest
  lint       lint and type-check the embeddings, and check that js/generated is up to date
  glue       make js/generated again, after a change to wit/
  release    copy wit/ to wit/released, which later builds are held against
END
}

TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
export INTENT_REVIEW_BIN=${INTENT_REVIEW_BIN:-$TARGET_DIR/bin/intent-review}
JAVASCRIPT=(examples/node/*.js js/*.js js/src tests/embed/*.mjs)
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

jco() { examples/node/node_modules/.bin/jco "$@"; }

# Writes the glue and its types to the given folder, without the stand-in's own core module.
make_glue() {
    need_npm examples/node
    jco transpile wit --stub --instantiation sync --name review --no-nodejs-compat --minify --quiet --out-dir "$1"
    rm "$1/review.core.wasm"
}

task_test() {
    ./x build
    need_rust
    need_python
    need_npm examples/node
    cargo build --release --package intent-review --example lines
    "$VENV/bin/pytest" tests/embed "$@"
}

task_lint() {
    need_python
    "$VENV/bin/mypy" tests/embed examples/python
    need_npm js
    # The extension is checked against the types of the pi that the tests drive.
    need_npm tests/harness
    make_glue "$SCRATCH"
    diff -rq -x interfaces -x '*.d.ts' "$SCRATCH" js/generated ||
        fail "js/generated is not what jco makes of wit/" "run scripts/embed.sh glue, and commit the result"
    cp -r "$SCRATCH/interfaces" "$SCRATCH/review.d.ts" js/generated
    jco transpile wit --stub --instantiation sync --name review --quiet --out-dir examples/node/generated
    js/node_modules/.bin/biome ci --error-on-warnings --indent-style=space --line-width=120 "${JAVASCRIPT[@]}"
    js/node_modules/.bin/tsc --project js
    examples/node/node_modules/.bin/tsc --project examples/node
}

task_glue() {
    rm -rf js/generated
    make_glue js/generated
}

task_release() {
    rm -rf wit/released
    mkdir wit/released
    cp -r wit/*.wit wit/deps wit/policy wit/released
}

if ! declare -F "task_${1:-}" >/dev/null; then
    usage >&2
    exit 2
fi
"task_$1" "${@:2}"
