"""Screens an entry's source before it runs, with static rules and with a model."""
