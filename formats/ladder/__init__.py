"""The ladder format: rounds of matches between the teams."""
