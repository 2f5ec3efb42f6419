"""A busy host, on one core, so that other tests keep the rest."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

BURN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


@contextmanager
def busy_core(burners=4):
    """This thread, and all that it starts, shares one core with that many CPU-bound processes."""
    allowed = os.sched_getaffinity(0)
    with ExitStack() as held:
        held.callback(os.sched_setaffinity, 0, allowed)
        os.sched_setaffinity(0, [min(allowed)])
        for _ in range(burners):
            burner = subprocess.Popen([sys.executable, "-S", "-c", BURN], start_new_session=True)
            held.callback(burner.wait)
            held.callback(burner.kill)
        yield
