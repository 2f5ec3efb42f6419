"""Backups. In both server modes, a backup is a zip of an SQLite database, the files and the secret key."""
