"""The tools that a remote agent calls, the same over MCP and REST."""
