"""The default sandbox: Linux namespaces, set up by bubblewrap."""
