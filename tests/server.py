"""A real `podium serve` on a data folder of the test's own."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

PODIUM = Path(sys.executable).with_name("podium")


def podium(*arguments, **options):
    return subprocess.run(
        [PODIUM, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )


def until(condition, seconds=90):
    """The first true value that the condition gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Server:
    def __init__(self, folder, *arguments, **environment):
        self.data = folder / "data"
        self._log = folder / "server.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [PODIUM, "serve", "--port", "0", "--data", self.data, *arguments],
                stdout=log,
                stderr=log,
                env={**os.environ, "PODIUM_LEASE_SECONDS": "4", **environment},
            )

    def __enter__(self):
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.address = self.printed(r"running at (\S+)/")
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(30)

    @property
    def log(self):
        return self._log.read_text()

    def printed(self, pattern):
        return re.search(pattern, self.log)[1]

    def command(self, *arguments):
        done = podium(*arguments, "--data", self.data)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, role):
        return next(each for each in psutil.Process(self.process.pid).children() if role in each.cmdline())
