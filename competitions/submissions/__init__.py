"""Accepting submissions: limits, storage, lineage and the starter kit."""
