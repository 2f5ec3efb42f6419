"""Challenges that a remote agent plays by tool calls."""
