"""The library's own `random` baseline."""

from papersseum.agents import RandomAgent

Agent = RandomAgent
