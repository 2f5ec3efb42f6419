"""The whole server, as an operator runs it: real processes, a real broker, real sockets."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from podium.client import Client
from tests.support.entries import POLICIES, policy
from tests.support.packages import ROOT
from tests.support.server import Server, having, is_alive, podium, until

SLOW = "import hashlib\ndef act(seen):\n  hashlib.pbkdf2_hmac('sha256', b'', b'', 150)"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A data folder with a competition, and the token of its team."""
    data = tmp_path_factory.mktemp("prepared")
    podium("competition", "import", "frontier", "--data", data).check_returncode()
    return data, podium("competition", "add-team", "frontier", "Red", "--data", data).stdout.strip()


@pytest.fixture
def serve(tmp_path, prepared):
    @contextmanager
    def serve(*arguments, **environment):
        shutil.copytree(prepared[0], tmp_path / "data")
        with Server(tmp_path, *arguments, **environment) as server:
            server.token, server.client = prepared[1], Client(server.address, "frontier", prepared[1])
            yield server

    return serve


@pytest.fixture
def server(serve, sandbox):
    with serve() as server:
        yield server


def sandboxes(server):
    found = []
    for each in server.descendants():
        with suppress(psutil.NoSuchProcess):
            found += [each] * (each.name() == "bwrap")
    return found


def start_slow_run(server, tmp_path):
    (tmp_path / "slow.py").write_bytes(policy("idle", SLOW).content)
    submission = server.client.submit(tmp_path / "slow.py")
    until(
        lambda: server.query(
            "SELECT 1 FROM podium_competitions_run WHERE purpose='score' AND state='running'"
        )
    )
    until(lambda: sandboxes(server))
    return submission


def scored_once_on_the_second_attempt(server):
    until(lambda: server.query("SELECT 1 FROM podium_competitions_submission WHERE finished_at IS NOT NULL"))
    attempts = server.query("SELECT attempts FROM podium_competitions_run WHERE purpose='score'")
    return (attempts, server.query("SELECT status FROM podium_competitions_result")) == (
        [(2,)],
        [("succeeded",)],
    )


@pytest.mark.parametrize("victim", ["the worker", "its pool process"])
def test_after_kill_9_in_mid_run_the_entry_is_still_scored_once(server, tmp_path, victim):
    start_slow_run(server, tmp_path)
    running = until(lambda: sandboxes(server))
    (server.child("worker") if victim == "the worker" else until(server.sandbox_owners)[0]).kill()
    until(lambda: not any(map(is_alive, running)), seconds=5)
    assert scored_once_on_the_second_attempt(server)
    assert server.client.get("leaderboard/").json()["tables"]["results"]["count"] == 1


def test_ctrl_c_in_mid_run_leaves_no_process_and_a_restart_finishes_the_work(server, tmp_path):
    start_slow_run(server, tmp_path)
    processes = server.descendants()
    for pool in server.child("worker").children():
        pool.suspend()  # so that the run cannot end within the time that a shutdown allows
    server.__exit__()
    assert server.process.returncode == 0
    until(lambda: not any(map(is_alive, processes)), seconds=2)
    with Server(tmp_path) as again:
        assert scored_once_on_the_second_attempt(again)
        assert Client(again.address, "frontier", server.token).get("team/").json()["name"] == "Red"
        assert "Admin password" not in again.log


def test_nothing_outlives_a_killed_supervisor(server):
    processes = server.descendants()
    server.process.kill()
    assert until(lambda: not any(map(is_alive, processes)), seconds=10)


def test_an_entry_is_scored_though_its_message_was_lost(server):
    worker = server.child("worker")
    until(worker.children)
    worker.suspend()
    submission = server.client.submit(POLICIES / "idle.py")
    for message in (server.data / "broker").glob("*.msg"):
        message.unlink()
    worker.resume()
    assert server.client.verdict(submission)["status"] == "succeeded"


def test_the_socket_sends_a_snapshot_then_numbered_updates_and_no_seed(server):
    [phase] = tomllib.loads(server.command("competition", "export", "frontier", "--seeds"))["phases"]
    address = f"{server.address.replace('http', 'ws')}/ws/competitions/"
    with (
        connect(f"{address}frontier/", proxy=None) as plain,
        connect(f"{address}frontier/?format=html", proxy=None) as html,
    ):
        texts = [plain.recv(10)]
        done = server.client.verdict(server.client.submit(POLICIES / "convoy.py"))
        while not json.loads(texts[-1])["board"]["latest"]:
            texts.append(plain.recv(10))
        pages = [html.recv(10)]
        while "Red" not in pages[-1]:
            pages.append(html.recv(10))
    messages = [json.loads(text) for text in texts]
    assert [message["type"] for message in messages] == ["snapshot", *["update"] * (len(messages) - 1)]
    numbers = [message["number"] for message in messages]
    assert numbers == sorted(set(numbers))
    assert messages[-1]["board"] == server.client.get("leaderboard/").json()
    assert messages[-1]["board"]["tables"]["standings"]["rows"][0]["points"] == done["points"] > 0
    assert [seed in "".join(texts + pages) for seed in phase["seeds"]] == [False] * 3
    for wrong in ("other/", "frontier/?phase=other", "a/b/"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address + wrong, proxy=None)


def test_a_server_refuses_a_huge_body_and_a_second_server_says_what_is_taken(server, tmp_path):
    route = f"{server.address}/api/v1/competitions/frontier/submissions/"
    for body in (bytes(26 << 20), (bytes(1 << 20) for _ in range(26))):
        reply = httpx.post(route, content=body, trust_env=False, timeout=30)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")
    assert "already running" in podium("serve", "--port", 0, "--data", server.data).stderr
    port = httpx.URL(server.address).port
    assert "Try another --port" in podium("serve", "--port", port, "--data", tmp_path / "other").stderr


def test_a_worker_whose_sandbox_fails_its_self_test_takes_no_work(tmp_path, serve, sandbox):
    leaky = tmp_path / "bwrap"
    leaky.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        f"os.execv({shutil.which('bwrap')!r}, [word for word in sys.argv if word != '--unshare-net'])"
    )
    leaky.chmod(0o755)
    with serve(PATH=f"{tmp_path}:{os.environ['PATH']}") as server:
        submission = server.client.submit(POLICIES / "idle.py")
        until(lambda: "takes no work" in server.log)
        until(lambda: not having("worker", server.descendants()))
        assert "FAILS  No network" in server.log
        assert server.client.get(submission["url"]).json()["status"] == "queued"


def test_a_server_on_docker_with_a_model_review_scores_an_entry(serve, docker, provider):
    with serve("--sandbox", "docker", **provider.environment) as server:
        done = server.client.verdict(server.client.submit(POLICIES / "convoy.py"))
    assert [run["status"] for run in done["runs"]] == ["succeeded"] * 4
    assert (done["score"] > 600, len(provider.requests)) == (True, 1)
    assert done["runs"][2]["peak_memory_mb"] > 1


def test_a_full_disk_refuses_an_upload_and_loses_nothing(tmp_path, prepared, sandbox):
    (disk := tmp_path / "data").mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", disk]
    command = [*small, sys.executable, "-m", "tests.e2e.full_disk", disk, *prepared]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + (tmp_path / "server.log").read_text()
