"""Readers for the files that people upload, and this machine's cache of folders."""
