"""Machine-learning competitions: predictions against hidden answers, and Codabench bundles."""
