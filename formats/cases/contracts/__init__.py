"""The harness for challenges in which an agent is run on the organizer's cases."""
