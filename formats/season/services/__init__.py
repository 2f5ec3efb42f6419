"""Every change to a season's data."""
