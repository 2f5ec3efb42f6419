"""The built-in submission kinds."""
