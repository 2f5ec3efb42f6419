"""Turns results into boards: outcome values, the Scoring contract, and a module for each scoring."""
