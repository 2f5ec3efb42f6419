"""The real sandboxes."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from docker import APIClient
from docker.errors import DockerException

from sandboxing import backends
from sandboxing.contract import SandboxFailure
from tests.support.commands import podium
from tests.support.needs import missing
from tests.support.waiting import until


@pytest.fixture(scope="session")
def sandbox():
    try:
        return backends.choose("bubblewrap")
    except SandboxFailure as failure:
        missing(str(failure))


@pytest.fixture(scope="session")
def docker_engine():
    """The address of an engine that this run starts, with the sandbox's image built by the real command."""
    with _own_engine() as address:
        built = podium("sandbox", "build", env={**os.environ, "DOCKER_HOST": address})
        assert built.returncode == 0, built.stderr
        yield address


@pytest.fixture
def docker(docker_engine, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", docker_engine)
    return backends.choose("docker")


@pytest.fixture(params=["bubblewrap", pytest.param("docker", marks=pytest.mark.docker)])
def backend(request):
    return request.getfixturevalue("docker" if request.param == "docker" else "sandbox")


@contextmanager
def _own_engine():
    """It touches neither the host's engine nor its network."""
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
        with APIClient(address, version="auto", timeout=2) as api:
            return api.ping()
    except (DockerException, OSError):
        return False
