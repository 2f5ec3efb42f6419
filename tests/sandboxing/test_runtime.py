"""Ordinary programs and libraries find what they expect in a sandbox."""

import os
import signal
import tempfile
from pathlib import Path

import pytest

from sandboxing import runtime
from sandboxing.bubblewrap import arguments
from sandboxing.conformance.case import finished, probe, python
from sandboxing.contract import Program

TOOLS = """
    echo x > file
    grep x file >/dev/null
    cat file | grep x >/dev/null
    test "$(id -un):$(id -gn)" = nobody:nogroup
    test "$(whoami)" = nobody
    ls -l file | grep -q nobody
    test "$(awk '{print $1}' file)" = x
    cp -p file copy && sed -i s/x/y/ copy && install -m 755 copy installed && mv installed moved
    tar czf all.tar.gz file copy && tar xzf all.tar.gz
    sort file | uniq | tee sorted | wc -l >/dev/null
    find . -name file | xargs cmp file
    timeout 60 true
    test "$(TZ=Europe/Madrid date -d 2020-01-01 +%Z)" = CET
"""


def test_ordinary_tools_work(backend):
    exited, _ = backend.run(Program(command=("sh", "-ec", f"cd $TMPDIR\n{TOOLS}")))
    assert (exited.code, exited.log) == (0, "")


def test_a_program_can_look_up_its_user_and_localhost(backend):
    source = """
        import getpass, grp, pathlib, socket
        del os.environ["HOME"]
        found = [getpass.getuser(), grp.getgrgid(os.getgid()).gr_name, str(pathlib.Path.home())]
        found += [socket.gethostbyname(name) for name in ("localhost", socket.gethostname())]
        with socket.create_server(("localhost", 0)) as server:
            socket.create_connection(("localhost", server.getsockname()[1])).close()
    """
    assert probe(backend, source) == ["nobody", "nogroup", "/tmp", "127.0.0.1", "127.0.0.1"]


def test_a_library_imports_with_the_requirements_that_have_markers_and_knows_its_version(sandbox):
    source = """
        import anyio.abc, importlib.metadata
        anyio.run(anyio.sleep, 0)
        found = importlib.metadata.version("anyio")
    """
    versions = {library.name: library.version for library in runtime.libraries(("anyio",))}
    assert probe(sandbox, source, libraries=("anyio",)) == versions["anyio"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, *requirements):
        (folder := tmp_path / f"{name}-1.dist-info").mkdir()
        lines = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {each}" for each in requirements)]
        (folder / "METADATA").write_text("\n".join(lines))

    monkeypatch.syspath_prepend(tmp_path)
    return install


def test_requirements_follow_their_markers_and_extras(install):
    install(
        "top",
        "current; python_version >= '3'",
        "ancient; python_version < '3'",
        "optional; extra == 'more'",
        "Middle[fast] (>=1)",
    )
    install("middle", "speed; extra == 'fast'", "colour; extra == 'pretty'", "top")
    install("current")
    install("speed")
    assert [library.name for library in runtime.libraries(("top",))] == ["current", "middle", "speed", "top"]


def test_bubblewrap_works_on_a_python_without_memfd_or_pidfd(sandbox, monkeypatch):
    for module, name in ((os, "memfd_create"), (os, "pidfd_open"), (signal, "pidfd_send_signal")):
        monkeypatch.delattr(module, name, raising=False)
    assert finished(sandbox, python("print('works')"))[1] == b"works\n"


def test_a_python_that_is_installed_under_tmp_works(sandbox, monkeypatch):
    with tempfile.TemporaryDirectory(dir=runtime.SCRATCH) as folder:
        script = Path(folder, "python")
        script.write_text("#!/bin/sh\necho works")
        script.chmod(0o755)
        monkeypatch.setattr(runtime, "interpreter", lambda: script)
        monkeypatch.setattr(arguments, "_runtime_view", arguments._runtime_view.__wrapped__)
        assert finished(sandbox, python(""))[1] == b"works\n"
