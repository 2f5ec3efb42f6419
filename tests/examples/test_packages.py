import os

import pytest

from tests.support.server import podium


@pytest.mark.parametrize("arguments", ["guess", "prediction", "papersseum --set decisions=150"])
def test_an_installed_example_passes_podium_check(arguments, installed_examples, sandbox):
    name = arguments.split()[0]
    done = podium("check", *arguments.split(), env=os.environ | {"PYTHONPATH": str(installed_examples[name])})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"{name} keeps to its contract.")
    assert done.stdout.count("  ok  ") == (15 if name == "prediction" else 9)
