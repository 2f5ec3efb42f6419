"""Readers for the zips, text files and spreadsheets that people upload."""
