"""The commands of a team, which talk to a server. None imports Django."""
