name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"

jobs:
  test:
    name: Test on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains

      - name: Run every check and test
        if: runner.os == 'Linux'
        run: scripts/test

      # The suites in tests/ need Linux: its terminal tools, Xvfb and a session bus.
      - name: Run the checks and tests that need no Linux
        if: runner.os != 'Linux'
        run: |
          npm --prefix ui ci --ignore-scripts
          npm --prefix ui run typecheck
          npm --prefix ui test
          cargo clippy --locked --workspace --all-targets -- -D warnings
          cargo test --locked --workspace

  platforms:
    name: Lint for macOS and Windows, from Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/toolchains
      - run: scripts/check-platforms

  package:
    name: Package on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          # cargo install clones this checkout, so it gets the whole history.
          fetch-depth: 0
      - uses: ./.github/actions/toolchains

      - name: Build the installer
        run: scripts/package

      - name: Install and run it, and both forms of cargo install
        if: runner.os == 'Linux'
        run: scripts/check-install

      - uses: actions/upload-artifact@v6
        with:
          name: creel-${{ runner.os }}-${{ runner.arch }}
          path: target/package
          if-no-files-found: error
