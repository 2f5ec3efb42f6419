"""The cases format: each entry is run on each of the organizer's cases."""
