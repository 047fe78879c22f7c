description: The harness and its API, inside the desktop app.
extends: headless
bundles:
  - api
  - sample
