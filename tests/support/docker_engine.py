"""A Docker engine of the tests' own, which touches neither the host's engine nor its network."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import docker

from tests.support.needs import missing
from tests.support.server import until


@contextmanager
def running():
    dockerd = shutil.which("dockerd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not dockerd or os.geteuid() != 0:
        missing("Starting a Docker engine needs root and dockerd (Debian's docker.io).")
    # A short path, since those of sockets are limited to 104 bytes.
    with tempfile.TemporaryDirectory(prefix="podium-", ignore_cleanup_errors=True) as name:
        folder, address = Path(name), f"unix://{name}/socket"
        (folder / "daemon.json").write_text("{}")
        own = [f"--{part}={folder / part}" for part in ("data-root", "exec-root", "pidfile")]
        own += [f"--config-file={folder}/daemon.json", f"--host={address}"]
        no_network = ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false"]
        with (folder / "log").open("w") as log:
            daemon = subprocess.Popen([dockerd, *own, *no_network], stdout=log, stderr=log)
        try:
            until(lambda: daemon.poll() is not None or _answers(address))
            if daemon.poll() is not None:
                missing(f"dockerd did not start: {(folder / 'log').read_text()[-1000:]}")
            yield address
        finally:
            daemon.terminate()
            daemon.wait(60)


def _answers(address):
    try:
        with docker.APIClient(address, version="auto", timeout=2) as api:
            return api.ping()
    except (docker.errors.DockerException, OSError):
        return False
