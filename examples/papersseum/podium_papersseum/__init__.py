"""Papersseum, by Dhairya Pandya, on Podium. The game is all the `papersseum` package's."""
