# shellcheck shell=bash
# Finds or installs what the tasks in ./x need. Tools go in the user's cache, so checkouts share them.

TOOLS=${XDG_CACHE_HOME:-$HOME/.cache}/intent-review
WASM_TARGET=wasm32-unknown-unknown
CONDA_RUST=1.96.0
RUST_PREFIX=$TOOLS/rust-$CONDA_RUST

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

has_target() { has rustc && [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# Installs conda-forge packages into the given folder.
conda() {
    local verb=create
    [ ! -d "$1/conda-meta" ] || verb=install
    micromamba $verb -y -q -p "$1" -c conda-forge "${@:2}" >&2
}

need_rust() {
    if has_target $WASM_TARGET; then
        return
    fi
    if [ ! -d "$RUST_PREFIX/lib/rustlib/$WASM_TARGET" ]; then
        if has micromamba; then
            conda "$RUST_PREFIX" "rust=$CONDA_RUST" "rust-std-$WASM_TARGET=$CONDA_RUST"
        elif has rustup; then
            rustup target add $WASM_TARGET
            return
        else
            fail "no Rust toolchain with the $WASM_TARGET target" "install rustup from https://rustup.rs, then run this again"
        fi
    fi
    export PATH=$RUST_PREFIX/bin:$PATH
}

# Adds the standard library of another platform to the toolchain.
need_target() {
    need_rust
    if has_target "$1"; then
        return
    elif [ "$(command -v rustc)" != "$RUST_PREFIX/bin/rustc" ]; then
        rustup target add "$1"
    elif ! conda "$RUST_PREFIX" --freeze-installed "rust-std-$1=$CONDA_RUST" 2>/dev/null; then
        echo "conda-forge gave no Rust $CONDA_RUST library for $1, so it is built from source" >&2
        build_standard_library "$1"
    fi
}

# Cargo can do this only as part of a build, with an unstable option. An empty crate takes that
# option, so that the program itself is built in the ordinary way.
build_standard_library() {
    local crate library=$RUST_PREFIX/lib/rustlib/$1
    conda "$RUST_PREFIX" --freeze-installed "rust-src=$CONDA_RUST"
    crate=$(mktemp -d)
    cargo init --quiet --lib --vcs none --name empty "$crate"
    RUSTC_BOOTSTRAP=1 cargo build --quiet --release -Zbuild-std=std,panic_abort,panic_unwind \
        --manifest-path "$crate/Cargo.toml" --target "$1" --target-dir "$crate/target"
    mkdir -p "$crate/lib" "$library"
    find "$crate/target/$1/release/deps" -name 'lib*' ! -name 'libempty-*' -exec cp {} "$crate/lib" \;
    mv "$crate/lib" "$library/"
    rm -rf "$crate"
}

# Makes the given folder a Python environment with the packages that the given file lists.
venv() {
    has python3 || fail "python3 is not on PATH" "install Python 3.11 or later"
    if ! cmp -s "$2" "$1/requirements.txt"; then
        python3 -m venv "$1"
        "$1/bin/pip" install -q --disable-pip-version-check -r "$2"
        cp "$2" "$1/requirements.txt"
    fi
}

# Sets VENV to an environment with the packages in tests/requirements.txt.
need_python() {
    VENV=$TOOLS/venv
    venv "$VENV" tests/requirements.txt
}

# Zig links for macOS, and brings its own list of what the system's library exports.
need_zig() {
    venv "$TOOLS/zig" tests/cross/requirements.txt
    export PATH=$PATH:$TOOLS/zig/bin CARGO_ZIGBUILD_PYTHON_PATH=$TOOLS/zig/bin/python
}

# Installs Debian packages unless the given program is there. That takes root, so it may do nothing.
debian() {
    if ! has "$1" && has apt-get && [ "$(id -u)" = 0 ]; then
        apt-get update -qq >&2
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${@:2}" >/dev/null
    fi
}

need_arm_linker() {
    debian aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    has aarch64-linux-gnu-gcc || fail "there is no linker for Arm Linux" "install the package gcc-aarch64-linux-gnu"
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
}

# Without qemu, the tests that run a program for another processor say that they were skipped.
need_qemu() {
    debian qemu-aarch64 qemu-user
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

# Puts a program on PATH from the given conda-forge package, if it is missing and micromamba is there.
offer() {
    local prefix=$TOOLS/${2%%=*}
    if ! has "$1" && has micromamba; then
        [ -x "$prefix/bin/$1" ] || conda "$prefix" "$2"
        export PATH=$PATH:$prefix/bin
    fi
}

# Without tmux, the tests that drive a terminal say that they were skipped.
need_tmux() { offer tmux tmux; }

# Without pwsh, the tests of Claude Code's PowerShell tool say that they were skipped.
need_pwsh() { offer pwsh powershell; }

need_actionlint() {
    offer actionlint actionlint=1.7.12
    has actionlint || fail "actionlint is not on PATH" "install it, or install micromamba and run this again"
}

# pi needs Node 22.19 or later. Without that, its tests say that they were skipped.
need_node() {
    local is_recent='const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2219 ? 0 : 1)'
    if ! node -e "$is_recent" 2>/dev/null && has micromamba; then
        [ -x "$TOOLS/node/bin/node" ] || conda "$TOOLS/node" nodejs=22.21.1
        export PATH=$TOOLS/node/bin:$PATH
    fi
}
