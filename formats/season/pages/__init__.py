"""The season's pages on the site."""
