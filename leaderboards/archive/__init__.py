"""The public archive of a finished competition. Reading and checking one needs no Django."""
