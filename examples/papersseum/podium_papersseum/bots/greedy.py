"""The library's own `greedy` baseline."""

from papersseum.agents import GreedyAgent

Agent = GreedyAgent
