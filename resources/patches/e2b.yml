# Agents' commands, terminals, language servers and file tools work in an E2B sandbox. See docs/e2b.md.
- { id: e2b, plugin: e2b }
- { id: fs, plugin: e2b-fs }
