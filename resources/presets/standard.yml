description: A coding agent with every standard tool.
bundles:
  - persona
  - bash
  - job-tools
  - team-tools
  - search-tool
  - outward-tools
  - file-tools
  - learned
  - skills
  - late-tools
  - mcp-tools
