"""What an organizer gives a problem's programs besides the challenge: a runtime, and datasets."""
