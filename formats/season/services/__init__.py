"""The functions that change a season's data."""
