"""One Django app for each format that needs more than the four plugin contracts."""
