"""The office: three reference challenges for agents that play by tool calls."""
