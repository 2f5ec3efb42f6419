"""The submission kind that is a program in any language."""
