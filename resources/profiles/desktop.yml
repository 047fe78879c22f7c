description: The harness and its API, inside the desktop app.
extends: headless
rows:
  - { id: subprocess, config: { loginPath: true } }
bundles:
  - api
  - sample
