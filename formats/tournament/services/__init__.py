"""Draws, plays and reveals the stages."""
