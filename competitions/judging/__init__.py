"""Queueing and judging runs, and recording results and rulings in the ledger."""
