description: The harness alone, for `bridle run`.
bundles:
  - core
  - models
  - context
  - jobs
  - sandbox
  - team
  - files
  - rewind
  - transfer
  - learn
  - worktrees
  - outward
  - approvals
  - mcp
  - hooks
