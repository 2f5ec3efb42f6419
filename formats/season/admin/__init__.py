"""Importing a module registers its pages in the admin."""

from formats.season.admin import attempts, fair_play, playbook

__all__ = ["attempts", "fair_play", "playbook"]
