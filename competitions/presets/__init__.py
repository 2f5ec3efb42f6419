"""The built-in formats. Each is a TOML file here, named by an entry point in `podium.presets`."""
