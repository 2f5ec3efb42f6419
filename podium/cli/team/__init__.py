"""The commands with which a team talks to a server. None of them imports Django."""
