"""The season format: remote agents play by tool calls, in announced windows."""
