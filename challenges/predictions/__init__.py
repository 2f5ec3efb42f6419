"""Scores predictions against hidden answers. Only `challenge` and `task` work without the extra `ml`."""
