"""Repair a package whose build fails on a new target."""
