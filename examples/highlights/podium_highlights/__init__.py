"""Lists each new record on a page of its own."""
