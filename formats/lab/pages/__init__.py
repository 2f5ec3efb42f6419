"""The lab's pages on the site."""
