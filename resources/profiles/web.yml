description: The harness and its API, for a window in a browser.
extends: headless
bundles:
  - api
  - sample
