import os

import pytest

from tests.support.commands import podium
from tests.support.packages import ROOT, pip


@pytest.mark.parametrize("arguments", ["guess", "prediction", "papersseum --set decisions=150"])
@pytest.mark.slow
def test_an_installed_example_passes_podium_check(arguments, tmp_path, sandbox):
    name = arguments.split()[0]
    pip("install", "--target", tmp_path, ROOT / "examples" / name)
    done = podium("check", *arguments.split(), env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"{name} keeps to its contract.")
    assert done.stdout.count("  ok  ") == (15 if name == "prediction" else 9)
