"""Challenges whose work is done elsewhere, on a brief, and is handed in as a claim with its evidence."""
