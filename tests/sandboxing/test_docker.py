import os
import time

import pytest

from sandboxing import backends
from sandboxing.conformance.case import await_ready, probe, python
from sandboxing.contract import Program, SandboxFailure
from sandboxing.docker import image
from sandboxing.docker.backend import Docker
from sandboxing.docker.engine import connect


def test_a_container_that_is_killed_from_outside_is_the_platforms_failure(docker):
    process = docker.start(python("os.write(1, b'!'); time.sleep(20)"))
    await_ready(process)
    [container] = docker.holdings(os.getpid())
    connect().kill(container)
    assert process.read(time.monotonic() + 10) == b""
    with pytest.raises(SandboxFailure, match="without a report"):
        process.stop()
    assert docker.holdings(os.getpid()) == []


def test_a_program_can_neither_signal_its_warden_nor_speak_for_it(docker):
    source = """
        found = []
        for attempt in ("os.kill(1, 9)", "open('/proc/1/fd/1', 'w')", "os.listdir('/warden')"):
            try:
                eval(attempt)
            except PermissionError:
                found.append("refused")
    """
    assert probe(docker, source) == ["refused"] * 3


def test_reaping_spares_the_containers_of_living_workers(docker):
    with docker.start(python("os.write(1, b'!'); os.write(1, os.read(0, 1))")) as process:
        await_ready(process)
        docker.reap()
        process.write(b"?", time.monotonic() + 10)
        assert process.read(time.monotonic() + 10) == b"?"


def test_it_is_chosen_where_there_is_no_bubblewrap(docker, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert backends.choose().name == "docker"


def test_what_is_missing_is_named_with_its_fix(docker, monkeypatch, tmp_path):
    with pytest.raises(SandboxFailure, match="podium sandbox build --library pygments"):
        docker.start(Program(command=("python",), libraries=("Pygments",)))
    with pytest.raises(SandboxFailure, match=r"(?i)unknown.* runtime.* no-such"):
        Docker(runtime="no-such").start(python("pass"))
    assert docker.holdings(os.getpid()) == []
    monkeypatch.setattr(image, "name", lambda: "podium-sandbox:older")
    with pytest.raises(SandboxFailure, match=r"no image for this version\. Run: podium sandbox build"):
        backends.choose("docker")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with pytest.raises(SandboxFailure, match="does not answer"):
        backends.choose("docker")
