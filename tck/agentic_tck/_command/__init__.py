"""The `agentic-tck` command."""
