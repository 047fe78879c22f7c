description: A coding agent with every standard tool.
bundles:
  - persona
  - job-tools
  - team-tools
