# Reporters capture on any system, so capture's tests run on all three.
name: capture

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - name: Tests for every system
        run: npx vitest run --project unit test/unit/capsule test/unit/capture --exclude '**/*.posix.test.ts'
      - name: Terminals and signals
        if: runner.os != 'Windows'
        run: npx vitest run --project unit test/unit/capture/processes.posix.test.ts
