name: Sandbox

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  conformance:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci
      - name: Install bubblewrap and allow it user namespaces, as `bridle doctor` advises
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
          sudo apparmor_parser -r /etc/apparmor.d/bwrap
      - run: npx vitest run native-sandbox harness/capabilities/shell harness/capabilities/subprocess
      - run: npx vitest run --mode optin powershell
      - name: Run the conformance suite as root
        if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" npx vitest run native-sandbox/conformance

  wine:
    runs-on: ubuntu-24.04
    container: node:24-bookworm
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install -y --no-install-recommends wine wine64
      - run: npm ci
      - run: npm run test:optin -- native-sandbox
