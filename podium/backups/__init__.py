"""A backup is a zip of an SQLite database, the files and the secret key, whichever mode it is from."""
