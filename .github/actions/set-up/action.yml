name: Set up
description: Installs Node, the dependencies, Electron and what the sandboxes need.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@v5
      with:
        node-version: 24
        cache: npm
    - shell: bash
      run: npm ci && npx install-electron
    - name: Install the system packages, and allow bubblewrap and Chromium their user namespaces
      if: runner.os == 'Linux'
      shell: bash
      run: |
        sudo apt-get update
        sudo apt-get install -y bubblewrap openssh-server python3-venv xvfb
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
