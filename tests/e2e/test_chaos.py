import subprocess
import sys

import pytest

from tests.support import services
from tests.support.packages import ROOT


@pytest.mark.services
@pytest.mark.slow
@pytest.mark.release
def test_nothing_is_lost_or_counted_twice_while_parts_die(sandbox):
    """test_serve.py kills each part of an embedded server."""
    services.require()
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.chaos"], cwd=ROOT, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count(": met")) == (0, 6), done.stdout + done.stderr
