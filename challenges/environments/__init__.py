"""Challenges that play the environments of Gymnasium and PettingZoo as they are."""
