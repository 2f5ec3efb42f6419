"""A phase's times, freezes and finals."""
