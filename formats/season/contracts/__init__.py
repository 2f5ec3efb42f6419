"""The contracts for challenges that a remote agent plays by tool calls, and for their schedules."""
