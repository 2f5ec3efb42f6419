"""The submission kind that is one Python file."""
