#!/usr/bin/env bash
# Writes the crates' licence notices with cargo-about, or checks that they name every crate in the program.
# The notices are committed, so that neither CI nor a release has to compile cargo-about.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh

NOTICES=licenses/crates.txt
ABOUT_VERSION=0.9.3
PLATFORMS=(--target={x86_64,aarch64}-{unknown-linux-gnu,apple-darwin} "--target=$WASM_TARGET")

write() {
    local prefix=$TOOLS/cargo-about-$ABOUT_VERSION
    if [ ! -x "$prefix/bin/cargo-about" ]; then
        # It is rarely run, so only its matching of texts is worth optimising.
        cargo install --locked --debug --features cli --root "$prefix" "cargo-about@$ABOUT_VERSION" \
            --config profile.dev.debug=false --config profile.dev.package.spdx.opt-level=2
    fi
    cargo fetch --locked
    "$prefix/bin/cargo-about" generate --frozen --fail --workspace "${PLATFORMS[@]}" \
        --config packaging/about.toml --output-file $NOTICES packaging/about.hbs
}

check() {
    local crates missing
    # Our own crates are listed with their folder, and so do not match.
    crates=$(cargo tree --locked --package intent-review --package intent-review-guest "${PLATFORMS[@]}" \
        --edges normal,no-proc-macro --prefix none | grep -E '^[^ ]+ v[^ ]+$' | sort -u)
    missing=$(comm -23 - <(sed 's/^ *//' $NOTICES | sort -u) <<<"$crates")
    [ -z "$missing" ] || fail "$NOTICES lacks these crates: ${missing//$'\n'/, }" "run ./x licenses, and commit the result"
}

need_rust
case ${1:-} in
write | check) "$1" ;;
*) fail "usage: scripts/licenses.sh write|check" "./x licenses and ./x lint run this" ;;
esac
