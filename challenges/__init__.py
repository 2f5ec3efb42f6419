"""Challenges and submission kinds: their contracts, the driver that runs them, and the built-in plugins."""
