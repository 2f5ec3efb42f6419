"""The project: settings, servers, the command line, and `podium.plugin` for plugin authors."""
