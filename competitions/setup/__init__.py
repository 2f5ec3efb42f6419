"""Creating, checking, changing and exporting a competition."""
