# What Linux cannot check: the conformance suite on the real systems. Linux's own CI is .ci/run.
name: Platforms

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.12"
      - run: python -m pip install PyQt6
      - run: rustup update stable --no-self-update
      - run: cargo build --locked -p deskhand -p deskhand-testkit --bins
      - run: target/debug/deskhand --no-remote status
      - run: cargo test --locked -p deskhand --test conformance
        env:
          DESKHAND_TEST_PYTHON: ${{ steps.python.outputs.python-path }}
      - if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: DESKHAND=target/debug/deskhand scripts/demo
