"""The library's own `hunter` baseline."""

from papersseum.agents import HunterAgent

Agent = HunterAgent
