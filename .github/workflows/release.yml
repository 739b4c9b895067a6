# Builds the packages for a version tag, and attaches them to a draft release. It publishes to no registry.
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
        # The oldest Linux runners, since a binary needs the glibc that it was built with, or a later one.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install Rust
        run: |
          rustup toolchain install 1.96.0 --profile minimal --target wasm32-unknown-unknown
          rustup default 1.96.0
      - run: ./x test
      - run: ./x dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/bin/intent-review --version)" = "intent-review ${GITHUB_REF_NAME#v}"
      - name: Run the demo from the npm package
        run: |
          cd "$RUNNER_TEMP"
          npm exec --yes --ignore-scripts --package "$GITHUB_WORKSPACE"/target/dist/*.npm.tgz -- intent-review demo
      - name: Keep one copy of the component
        if: matrix.runner != 'ubuntu-22.04'
        run: rm target/dist/*-component.tar.gz
      - uses: actions/upload-artifact@v4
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
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Create the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- intent-review-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes intent-review-* SHA256SUMS
