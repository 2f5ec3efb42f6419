"""The scaled mode: PostgreSQL, Redis and an S3-compatible store, in place of the data folder."""
