"""Importing a module registers its pages in the admin."""

from formats.cases.admin import baselines, cases

__all__ = ["baselines", "cases"]
