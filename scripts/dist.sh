#!/usr/bin/env bash
# Packs a built binary for this platform: a release archive, the component with its WIT, and an npm package.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/toolchain.sh
. "$root/scripts/toolchain.sh"

[ $# -eq 2 ] || fail "usage: scripts/dist.sh BINARY FOLDER" "./x dist builds the binary and runs this"
[ -x "$1" ] || fail "$1 is not a program" "run ./x build"
has npm || fail "npm is not on PATH" "install Node.js 20 or later"
need_rust
rust_notices=$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html
[ -f "$rust_notices" ] || fail "this Rust toolchain has no $rust_notices" "build with a toolchain from rustup or conda-forge"
binary=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

version=$("$binary" --version | cut -d ' ' -f 2)
# npm's words for the platform name the archive too.
os=$(node -p process.platform)
cpu=$(node -p process.arch)
name=intent-review-$version-$os-$cpu

start() {
    mkdir -p "$work/$1"
    cp "$root/LICENSE-APACHE" "$root/LICENSE-MIT" "$work/$1/"
    cp -R "$root/licenses" "$work/$1/"
    cp "$rust_notices" "$work/$1/licenses/rust.html"
}

archive() {
    # On macOS, tar would add a ._ file for each one that has extended attributes.
    COPYFILE_DISABLE=1 tar -czf "$out/$1.tar.gz" -C "$work" "$1"
    echo "$out/$1.tar.gz"
}

start "$name"
cp "$binary" "$work/$name/intent-review"
cp -R "$root"/README*.md "$root/CONTRIBUTING.md" "$root/docs" "$work/$name/"
mkdir "$work/$name/completions"
"$binary" completions bash >"$work/$name/completions/intent-review.bash"
"$binary" completions fish >"$work/$name/completions/intent-review.fish"
"$binary" completions zsh >"$work/$name/completions/_intent-review"
[ "$os" != darwin ] || cp "$root/packaging/macos.entitlements" "$work/$name/"
archive "$name"

component=intent-review-$version-component
start "$component"
"$binary" component export "$work/$component" >/dev/null
archive "$component"

# The package's command is the binary itself, so it needs no install script and never starts Node.
start npm
mkdir "$work/npm/bin"
cp "$binary" "$work/npm/bin/intent-review"
cp "$root/npm/package.json" "$root/README.md" "$work/npm/"
cd "$work/npm"
npm pkg set "version=$version" "os[]=$os" "cpu[]=$cpu"
mv "$(npm pack --silent --ignore-scripts)" "$out/$name.npm.tgz"
echo "$out/$name.npm.tgz"
