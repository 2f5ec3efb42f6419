"""What a test does when this machine lacks something."""

import os

import pytest


def missing(reason):
    """Skip on a laptop. CI installs everything, so there it is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
