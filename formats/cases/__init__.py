"""The format "agents on cases": each entry is run on each of the organizer's cases."""
