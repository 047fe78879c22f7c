name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: npm run check

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WITH_DISPLAY: ${{ startsWith(matrix.os, 'ubuntu') && 'xvfb-run -a' || 'env' }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/set-up
      - name: Unit tests, and the specs in Chromium and in Electron
        run: $WITH_DISPLAY npm test
      - name: Install from npm pack and from a git URL
        if: ${{ !cancelled() }}
        run: npm run test:install
      - name: Package the app and use it
        if: ${{ !cancelled() }}
        run: |
          npm run package -- --dir
          $WITH_DISPLAY npx playwright test -c e2e/install app.install
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: test-results-${{ matrix.os }}
          path: test-results
