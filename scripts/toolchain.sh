# shellcheck shell=bash
# Finds or installs what the tasks in ./x need. Tools go in the user's cache, so checkouts share them.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/intent-review
WASM_TARGET=wasm32-unknown-unknown
CONDA_RUST=1.96.0

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

need_rust() {
    if has rustc && [ -d "$(rustc --print target-libdir --target $WASM_TARGET)" ]; then
        return
    fi
    local prefix=$TOOLS/rust-$CONDA_RUST
    if [ ! -d "$prefix/lib/rustlib/$WASM_TARGET" ]; then
        if has micromamba; then
            micromamba create -y -q -p "$prefix" -c conda-forge "rust=$CONDA_RUST" "rust-std-$WASM_TARGET=$CONDA_RUST" >&2
        elif has rustup; then
            rustup target add $WASM_TARGET
            return
        else
            fail "no Rust toolchain with the $WASM_TARGET target" "install rustup from https://rustup.rs, then run this again"
        fi
    fi
    export PATH=$prefix/bin:$PATH
}

# Sets VENV to an environment with the packages in tests/requirements.txt.
need_python() {
    has python3 || fail "python3 is not on PATH" "install Python 3.11 or later"
    VENV=$TOOLS/venv
    if ! cmp -s tests/requirements.txt "$VENV/requirements.txt"; then
        python3 -m venv "$VENV"
        "$VENV/bin/pip" install -q -r tests/requirements.txt
        cp tests/requirements.txt "$VENV/"
    fi
}

# Installs the locked npm packages of the given folder. `npm ci` would refuse a lock that lacks
# the binaries for platforms on which the tests do not run.
need_npm() {
    has npm || fail "npm is not on PATH" "install Node.js 20 or later"
    if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock"; then
        (cd "$1" && npm install --no-save --no-audit --no-fund >&2)
        cp "$1/package-lock.json" "$1/node_modules/.installed-lock"
    fi
}

# Without tmux, the tests that drive a terminal say that they were skipped.
need_tmux() {
    if ! has tmux && has micromamba; then
        [ -x "$TOOLS/tmux/bin/tmux" ] || micromamba create -y -q -p "$TOOLS/tmux" -c conda-forge tmux >&2
        export PATH=$PATH:$TOOLS/tmux/bin
    fi
}

# Without pwsh, the tests of Claude Code's PowerShell tool say that they were skipped.
need_pwsh() {
    if ! has pwsh && has micromamba; then
        [ -x "$TOOLS/powershell/bin/pwsh" ] || micromamba create -y -q -p "$TOOLS/powershell" -c conda-forge powershell >&2
        export PATH=$PATH:$TOOLS/powershell/bin
    fi
}
