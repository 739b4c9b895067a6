#!/usr/bin/env bash
# The project's tasks. Each installs what it needs.
set -euo pipefail
cd "$(dirname "$0")"
# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh

usage() {
    cat <<'END'
usage: ./x TASK [ARGUMENTS]

  build          build target/bin/intent-review
  demo           build, then play a short session through it
  test           run the Rust tests
  test-harness   run the tests that drive real agent harnesses; arguments go to pytest
  test-embed     run the tests of the Python, Node and Rust embeddings; arguments go to pytest
  test-work      count false alarms on real work in three real projects
  cross          build for macOS and Linux on Arm, and check both programs
  fmt            format the Rust code
  lint           run the formatters' checks, the linters and the type checkers
  bench          time whole hook processes
  bench-session  time a long session in a real harness, with intent-review and without
  dist           pack the release archives and the npm package into target/dist
  licenses       write licenses/crates.txt again, after a change to the dependencies
  tools          install now what the tests and the linters will need
  cargo ...      run cargo with the project's toolchain
END
}

TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
export INTENT_REVIEW_BIN=$TARGET_DIR/bin/intent-review

PROGRAM=(--package intent-review --bin intent-review)
# A static program at a fixed address has nothing to link or relocate on each of its many starts.
STATIC=(-C target-feature=+crt-static -C relocation-model=static)
MAC=aarch64-apple-darwin
ARM_LINUX=aarch64-unknown-linux-gnu

task_build() {
    # .ci/run builds once, so that later tasks need not wait for another one's cargo.
    [ -z "${INTENT_REVIEW_IS_BUILT:-}" ] || return 0
    build_with release
}

# Builds the program with a profile of Cargo.toml.
build_with() {
    need_rust
    local link=()
    [ "$(uname)" != Linux ] || link=("${STATIC[@]}")
    cargo rustc "${PROGRAM[@]}" --profile "$1" -- ${link[@]+"${link[@]}"}
    mkdir -p "$TARGET_DIR/bin"
    cp "$TARGET_DIR/$1/intent-review" "$INTENT_REVIEW_BIN.$$"
    mv "$INTENT_REVIEW_BIN.$$" "$INTENT_REVIEW_BIN"
}

task_demo() {
    task_build
    "$INTENT_REVIEW_BIN" demo
}

task_test() {
    need_rust
    cargo test --workspace --exclude intent-review "$@"
    cargo test --release --package intent-review "$@"
}

task_test-harness() {
    task_build
    need_harnesses
    "$VENV/bin/pytest" tests/harness "$@"
}

need_harnesses() {
    need_python
    need_node
    need_npm tests/harness
    need_tmux
    need_pwsh
}

task_test-embed() {
    scripts/embed.sh test "$@"
}

task_test-work() {
    task_build
    need_rust
    python3 tests/realwork/run.py "$@"
}

task_cross() {
    [ "$(uname -sm)" = "Linux x86_64" ] || fail "./x cross runs only on x86-64 Linux" "./x build builds for this machine"
    task_build
    need_cross_tools
    cargo rustc "${PROGRAM[@]}" --release --target $ARM_LINUX --config tests/cross/quick.toml -- "${STATIC[@]}"
    # qemu keeps one core busy for minutes, so the Mac program is built meanwhile.
    cargo-zigbuild rustc "${PROGRAM[@]}" --release --target $MAC &
    local is_well=true
    "$VENV/bin/pytest" tests/cross/test_processors.py || is_well=false
    wait $!
    "$VENV/bin/pytest" tests/cross/test_mac.py && $is_well
}

need_cross_tools() {
    need_python
    need_zig
    need_arm_linker
    need_qemu
    need_target $MAC
    need_target $ARM_LINUX
}

task_bench() {
    build_with packaged
    scripts/bench.sh "$INTENT_REVIEW_BIN" "$@"
}

task_bench-session() {
    build_with packaged
    need_harnesses
    "$VENV/bin/python" tests/harness/long_session.py "$@"
}

task_dist() {
    build_with packaged
    need_node
    scripts/dist.sh "$INTENT_REVIEW_BIN" "$TARGET_DIR/dist"
}

task_licenses() {
    scripts/licenses.sh write
}

task_tools() {
    need_harnesses
    local lock
    for lock in */package-lock.json examples/*/package-lock.json; do
        need_npm "$(dirname "$lock")"
    done
    need_actionlint
    need_cross_tools
}

# rustfmt does not find a module that a macro declares, so those are named here.
task_fmt() {
    need_rust
    cargo fmt --all "$@" -- guest/rules/src/rule/*.rs host/src/harness/*/mod.rs
}

task_lint() {
    need_rust
    need_python
    need_actionlint
    task_fmt --check
    cargo clippy --workspace --all-targets -- -D warnings
    # The component's own folder has its macros compiled already.
    cargo clippy --package intent-review-guest --target $WASM_TARGET --profile guest \
        --target-dir "$TARGET_DIR/component" -- -D warnings
    "$VENV/bin/ruff" check .
    "$VENV/bin/ruff" format --check .
    "$VENV/bin/mypy"
    "$VENV/bin/shellcheck" -x x .ci/run scripts/*.sh host/tests/released/*.sh
    actionlint -shellcheck "$VENV/bin/shellcheck" .github/workflows/*.yml
    scripts/licenses.sh check
    scripts/embed.sh lint
    scripts/mod.sh
}

task_cargo() {
    need_rust
    cargo "$@"
}

if ! declare -F "task_${1:-}" >/dev/null; then
    usage >&2
    exit 2
fi
"task_$1" "${@:2}"
