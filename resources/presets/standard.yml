description: A coding agent with every standard tool.
bundles:
  - persona
  - bash
  - job-tools
  - team-tools
  - search-tool
  - file-tools
  - skills
  - late-tools
  - mcp-tools
