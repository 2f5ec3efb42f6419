"""Imports and plays Codabench bundles of version 2."""
