"""Waiting for something that another process or thread does."""

import time

PATIENCE_SECONDS = 120  # only so that a failing test ends; no test may depend on this figure


def until(condition):
    """The first true value that the condition gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition did not become true."
        time.sleep(0.05)
    return value
