"""Looking at an entry before it runs: by rules, and by a model."""
