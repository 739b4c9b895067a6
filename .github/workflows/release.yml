# Tests and packs the program on Linux and macOS. For a version tag, it attaches the packages to a draft
# release. It publishes to no registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux programs are static, so they do not depend on the runner's version of glibc.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-26, macos-26-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      # These are as in .ci/run.
      CARGO_INCREMENTAL: "0"
      CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.96.0 --profile minimal --target wasm32-unknown-unknown
          rustup default 1.96.0
      - run: scripts/licenses.sh check
      - run: ./x test
      - run: ./x test-embed
      - run: ./x dist
      - name: Test the packaged program too
        run: PROGRAM_UNDER_TEST="$PWD/target/bin/intent-review" ./x cargo test --release --package intent-review --test binary
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/bin/intent-review --version)" = "intent-review ${GITHUB_REF_NAME#v}"
      - name: Run the demo from the npm package
        run: |
          cd "$RUNNER_TEMP"
          npm exec --yes --ignore-scripts --package "$GITHUB_WORKSPACE"/target/dist/*.npm.tgz -- intent-review demo
      - name: Run the demo under the hardened runtime
        if: runner.os == 'macOS'
        run: |
          cp target/bin/intent-review "$RUNNER_TEMP/hardened"
          codesign --force --sign - --options runtime --entitlements packaging/macos.entitlements "$RUNNER_TEMP/hardened"
          "$RUNNER_TEMP/hardened" demo
      - name: Keep one copy of the component
        if: matrix.runner != 'ubuntu-24.04'
        run: rm target/dist/*-component.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Create the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- intent-review-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes intent-review-* SHA256SUMS
