"""The library's own `safe_expander` baseline."""

from papersseum.agents import SafeExpanderAgent

Agent = SafeExpanderAgent
