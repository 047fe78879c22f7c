description: The standard tools, called from programs that the model writes.
extends: standard
rows:
  - { id: code-mode, plugin: code-mode, config: { mode: code, language: typescript } }
