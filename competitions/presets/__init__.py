"""The frontier preset. Each other preset is in its format's folder."""
