"""Territory: the reference challenge of the ladder."""
