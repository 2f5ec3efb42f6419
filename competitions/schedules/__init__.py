"""Which runs should exist now: the Schedule contract, and a file for each schedule."""
