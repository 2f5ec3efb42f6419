"""A prediction challenge, with its own kind of entry."""
