"""The organizer's admin. Importing a module registers its pages."""

from competitions.admin import accounts, competition, records, reviews, team

__all__ = ["accounts", "competition", "records", "reviews", "team"]
