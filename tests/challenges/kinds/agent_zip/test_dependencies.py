import hashlib
import math
from functools import partial
from http.server import ThreadingHTTPServer

import pytest

from challenges.contracts.faults import ServiceFailure
from challenges.files.archive import pack
from challenges.resources import lock as locks
from challenges.resources import wheels as sources
from podium.plugin import AgentZip, EntryRejected
from tests.support.agents import agent, play
from tests.support.http_servers import QuietHandler, in_background


def wheel(folder, name, files=None, requires="", tag="py3-none-any", version="1.0"):
    info = f"{name}-{version}.dist-info"
    files = {
        **(files or {f"{name}.py": b"ANSWER = 42"}),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\n",
    }
    folder.mkdir(exist_ok=True)
    (path := folder / f"{name}-{version}-{tag}.whl").write_bytes(pack(files.items()))
    return path


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (wheels := tmp_path / "wheels").mkdir()
    monkeypatch.setenv("PODIUM_WHEELS", str(wheels))
    return wheels


@pytest.fixture
def index(folder, monkeypatch):
    """A folder for each project, served as an index."""

    class Handler(QuietHandler):
        def do_GET(self):
            server.paths.append(self.path)
            return self.send_error(503) if server.is_down else super().do_GET()

    with in_background(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))) as server:
        server.paths, server.is_down = [], False
        monkeypatch.setenv("PODIUM_WHEELS", f"http://127.0.0.1:{server.server_port}/")
        yield server


def set_up(lock, **settings):
    AgentZip(**settings).screen(agent(lock=lock), sandbox=None)


def test_a_pin_comes_from_the_index_once_and_none_of_its_code_runs_outside(index, folder, tmp_path, sandbox):
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    files = {
        "tiny-1.0.data/purelib/tiny.py": b"ANSWER = 42",
        "a.pth": b"import os; " + planted,
        "setup.py": planted,
    }
    digest = hashlib.sha256(wheel(folder / "tiny", "tiny", files).read_bytes()).hexdigest()
    source = "import tiny; print(tiny.ANSWER, os.access(tiny.__file__, os.W_OK)); hand_in(status='no_repair')"
    entry = agent(source, lock=f"tiny==1.0 --hash=sha256:{digest}")
    assert [play(sandbox, entry).logs for _ in range(2)] == [["42 False\n"]] * 2
    assert (index.paths, (tmp_path / "ran").exists()) == (
        ["/tiny/", "/tiny/tiny-1.0-py3-none-any.whl"],
        False,
    )


def test_a_package_with_only_source_is_the_teams_fault_and_an_index_that_is_down_is_not(index, folder):
    (folder / "tiny").mkdir()
    (folder / "tiny/tiny-1.0.tar.gz").touch()
    with pytest.raises(EntryRejected, match=r"no wheel of tiny==1\.0"):
        set_up("tiny==1.0")
    assert index.paths == ["/tiny/"]
    index.is_down = True
    with pytest.raises(ServiceFailure, match="503"):
        set_up("tiny==1.0")


@pytest.mark.parametrize(
    ("pinned", "offered", "chosen"),
    [
        ("1.0+cpu", ["1.0", "1.0+cpu", "1.0+gpu"], "1.0+cpu"),
        ("1.0+cpu", ["1.0", "1.0+gpu"], "1.0"),
        ("1.0", ["1.0", "1.0+cpu"], "1.0"),
        ("1.0", ["1.0+cpu", "1.1"], "1.0+cpu"),
    ],
)
def test_a_version_matches_with_or_without_its_label(folder, tmp_path, pinned, offered, chosen):
    paths = {version: wheel(folder, "tiny", version=version) for version in offered}
    pins = locks.read(f"tiny=={pinned}".encode())
    assert sources.gather(pins, (), tmp_path, 1 << 20, math.inf) == [paths[chosen]]


@pytest.mark.slow
def test_an_index_without_labelled_builds_gives_the_plain_release(index, folder):
    wheel(folder / "tiny", "tiny")
    set_up(f"--index-url http://127.0.0.1:{index.server_port}/cpu\ntiny==1.0+cpu")
    assert index.paths == ["/tiny/", "/tiny/", "/tiny/tiny-1.0-py3-none-any.whl"]


def test_a_download_stops_at_the_limit(index, folder):
    (folder / "tiny").mkdir()
    (folder / "tiny/tiny-1.0-py3-none-any.whl").write_bytes(bytes(8 << 20))
    with pytest.raises(EntryRejected, match="pass the limit of 1 MiB"):
        set_up("tiny==1.0", dependencies_mb=1)


@pytest.mark.parametrize(
    ("lock", "cause"),
    [
        ("tiny==2.0", r"no wheel of tiny==2\.0"),
        ("foreign==1.0", "no wheel of foreign"),
        (f"tiny==1.0 --hash=sha256:{'0' * 64}", "none of the hashes"),
        ("needy==1.0", r"needy==1\.0 needs tiny\. Pin it"),
        ("bomb==1.0", "may have 1 MiB"),
        ("escape==1.0", "leads out"),
        ("tiny==1.0\nzed==1.0", "a file in one wheel and a folder in another"),
    ],
)
def test_a_lock_that_cannot_be_installed_is_rejected_with_the_cause(folder, lock, cause):
    wheel(folder, "tiny")
    wheel(folder, "foreign", tag="cp27-cp27m-win32")
    wheel(folder, "needy", requires="Requires-Dist: pytest; extra == 'dev'\nRequires-Dist: tiny>=1\n")
    wheel(folder, "bomb", {"big": bytes(2 << 20)})
    wheel(folder, "escape", {"../x": b""})
    wheel(folder, "zed", {"tiny.py/x": b""})
    with pytest.raises(EntryRejected, match=cause):
        set_up(lock, dependencies_mb=1)


def test_a_wheel_that_vanishes_after_screening_is_no_infrastructure_error(folder, sandbox):
    assert play(sandbox, agent(lock="gone==1.0")).judgement.grade == "agent_error"
