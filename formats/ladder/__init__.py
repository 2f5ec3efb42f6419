"""The ladder format's rounds, and the match pages and practice matches of any game with several seats."""
