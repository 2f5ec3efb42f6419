"""Start a limited process and talk to it."""
