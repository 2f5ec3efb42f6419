"""The tests of the services, the API and the races, once more on PostgreSQL and Redis."""

import json
import os
import re
import subprocess
import sys

from tests.support import services
from tests.support.packages import ROOT

FOLDERS = [f"tests/competitions/{name}" for name in ("services", "api", "toolbox")]


def races_elsewhere():
    for path in ROOT.glob("tests/**/test_*.py"):
        if not str(name := path.relative_to(ROOT)).startswith(tuple(FOLDERS)):
            yield from (
                f"{name}::{each}" for each in re.findall(r"transaction=True\)\ndef (\w+)", path.read_text())
            )


def test_they_pass_there_too(sandbox):
    with services.running(with_store=False) as started:
        variables = {"PODIUM_TEST_SCALED": json.dumps(started.environment)}
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            *FOLDERS,
            *races_elsewhere(),
        ]
        done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr[-2000:]
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 100
