"""The whole server, as an operator runs it: real processes, a real broker, real sockets."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from podium.client import ApiError, Client
from podium.plugin import Entry
from tests.support.commands import podium
from tests.support.data_folders import data_folder
from tests.support.entries import POLICIES, STOPS_IN_SCORING
from tests.support.packages import ROOT
from tests.support.processes import having, is_alive
from tests.support.server import Server, prepare, preset
from tests.support.waiting import PATIENCE_SECONDS, until

pytestmark = pytest.mark.slow

VICTIMS = ("worker", "slot")
TEAMS = ["Red", *(f"Team {number}" for number in range(7))]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, sandbox):
    """A data folder with a competition for each test that shares a server, and their tokens."""
    data, quick = tmp_path_factory.mktemp("prepared"), preset(ticks=60, seed_count=1, static_screen=False)
    quick_ones = dict.fromkeys([*VICTIMS, "restart", "lost", "idle", "drain", "rush", "spares"], quick)
    return data, prepare(data, TEAMS, frontier=preset(), large=preset(max_bytes=30 << 20), **quick_ones)


@pytest.fixture(scope="module")
def serve(prepared):
    def serve(folder, *arguments, **environment):
        if not (folder / "data").exists():
            shutil.copytree(prepared[0], folder / "data")
        # No lease ends by itself, so a dead process's run goes on only if the server releases it.
        server = Server(folder, *arguments, PODIUM_LEASE_SECONDS="3600", **environment)
        server.tokens = prepared[1]
        server.client = lambda slug="frontier", team="Red": Client(
            server.address, slug, prepared[1][slug][team]
        )
        return server

    return serve


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("shared")) as server:
        yield server


def assert_scored_once_on_the_second_attempt(server, client, submission):
    assert client.verdict(submission)["status"] == "succeeded"
    assert server.query(f"""
        SELECT run.attempts, result.status FROM podium_competitions_result result
        JOIN podium_competitions_run run ON run.id = result.run_id
        JOIN podium_competitions_competition c ON c.id = result.competition_id
        WHERE c.slug = '{client.competition}'
    """) == [(2, "succeeded")]
    assert client.read("leaderboard/")["tables"]["results"]["count"] == 1


@pytest.mark.parametrize("victim", VICTIMS)
def test_after_kill_9_in_mid_run_the_entry_is_still_scored_once(server, victim):
    submission = (client := server.client(victim)).send(STOPS_IN_SCORING)
    server.kill_in_mid_run(whole_worker=victim == "worker")
    assert_scored_once_on_the_second_attempt(server, client, submission)


def test_judging_goes_on_after_kill_9_of_every_idle_slot(server):
    client = server.client("idle")
    for slot in server.slots():
        slot.kill()
    assert client.verdict(client.submit(POLICIES / "idle.py"))["status"] == "succeeded"


def test_an_idle_slot_keeps_a_sandbox_ready_for_the_next_entry(server, sandbox):
    client = server.client("spares")
    assert client.verdict(client.submit(POLICIES / "idle.py"))["status"] == "succeeded"
    until(lambda: bool(having("_guest.py", server.descendants())) == sandbox.allows_spares())


def test_sigterm_lets_a_run_finish_and_starts_no_other_even_after_a_slot_was_killed(serve, sandbox, tmp_path):
    with serve(tmp_path, "--workers", "1") as server:
        server.slots()[0].kill()
        server.client("drain").send(STOPS_IN_SCORING)
        entry, [slot] = server.stopped_entry(), server.slots()
        server.client("drain", "Team 0").submit(POLICIES / "idle.py")
        slot.terminate()  # directly too, so that it has the signal before the entry goes on
        server.process.terminate()
        entry.resume()
        assert server.process.wait(PATIENCE_SECONDS) == 0
    assert sandbox.holdings(slot.pid) == []
    statuses = server.query("SELECT status FROM podium_competitions_submission ORDER BY number")
    assert (statuses, server.query("SELECT * FROM podium_competitions_worker")) == (
        [("succeeded",), ("queued",)],
        [],
    )


def test_uploads_that_arrived_in_time_are_accepted_however_long_they_wait_for_the_lock(serve, tmp_path):
    with (
        serve(tmp_path, "--workers", "0") as server,
        ThreadPoolExecutor(len(TEAMS)) as pool,
        server.database() as database,
    ):
        database.execute("BEGIN IMMEDIATE")
        uploads = [pool.submit(server.client("rush", team).submit, POLICIES / "idle.py") for team in TEAMS]
        until(lambda: len(list(server.data.glob("pending-uploads/*"))) == len(TEAMS))
        end = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
        database.execute("UPDATE podium_competitions_phase SET ends_at = ?", [end])
        database.execute("COMMIT")
        assert [upload.result()["status"] for upload in uploads] == ["queued"] * len(TEAMS)
        assert list(server.data.glob("pending-uploads/*")) == []
        with pytest.raises(ApiError, match="takes no more entries"):
            server.client("idle").submit(POLICIES / "idle.py")


def test_no_process_outlives_ctrl_c_or_a_killed_supervisor_and_a_restart_finishes_the_work(serve, tmp_path):
    with serve(tmp_path) as first:
        submission = first.client("restart").send(STOPS_IN_SCORING)
        first.stopped_entry()
        processes = first.descendants()
    assert first.process.returncode == 0
    until(lambda: not any(map(is_alive, processes)))

    with serve(tmp_path) as second:
        second.stopped_entry().resume()
        assert_scored_once_on_the_second_attempt(second, second.client("restart"), submission)
        assert second.client().read("team/")["name"] == "Red"
        assert "Admin password" not in second.log
        processes = second.descendants()
        second.process.kill()
        until(lambda: not any(map(is_alive, processes)))


def test_an_entry_is_scored_though_its_message_was_lost(server):
    client = server.client("lost")
    with server.worker_suspended():
        submission = client.submit(POLICIES / "idle.py")
        for message in (server.data / "broker").glob("*.msg"):
            message.unlink()
    assert client.verdict(submission)["status"] == "succeeded"


def test_the_socket_sends_a_snapshot_then_numbered_updates_and_no_seed(server):
    [phase] = tomllib.loads(server.command("competition", "export", "frontier", "--seeds"))["phases"]
    address = f"{server.address.replace('http', 'ws')}/ws/competitions/"
    with (
        connect(f"{address}frontier/", proxy=None) as plain,
        connect(f"{address}frontier/?format=html", proxy=None) as html,
    ):
        texts = [plain.recv(PATIENCE_SECONDS)]
        done = server.client().verdict(server.client().submit(POLICIES / "convoy.py"))
        while not json.loads(texts[-1])["board"]["latest"]:
            texts.append(plain.recv(PATIENCE_SECONDS))
        pages = [html.recv(PATIENCE_SECONDS)]
        while "Red" not in pages[-1]:
            pages.append(html.recv(PATIENCE_SECONDS))
    messages = [json.loads(text) for text in texts]
    assert [message["type"] for message in messages] == ["snapshot", *["update"] * (len(messages) - 1)]
    numbers = [message["number"] for message in messages]
    assert numbers == sorted(set(numbers))
    assert messages[-1]["board"] == server.client().get("leaderboard/").json()
    assert messages[-1]["board"]["tables"]["standings"]["rows"][0]["points"] == done["points"] > 0
    assert [seed in "".join(texts + pages) for seed in phase["seeds"]] == [False] * 3
    for wrong in ("other/", "frontier/?phase=other", "a/b/"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address + wrong, proxy=None)


def test_a_server_refuses_a_huge_body_and_a_second_server_says_what_is_taken(server, tmp_path):
    route = f"{server.address}/api/v1/competitions/frontier/submissions/"
    for body in (bytes(26 << 20), (bytes(1 << 20) for _ in range(26))):
        reply = httpx.post(route, content=body, trust_env=False, timeout=PATIENCE_SECONDS)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")
    assert "already running" in podium("serve", "--port", 0, "--data", server.data).stderr
    port = httpx.URL(server.address).port
    assert "Try another --port" in podium("serve", "--port", port, "--data", data_folder(tmp_path)).stderr


def test_the_competitions_size_limit_holds_where_the_servers_is_lower(server):
    def refusal(slug, mib):
        with pytest.raises(ApiError) as refused:
            server.client(slug).send(Entry("entry.txt", bytes(mib << 20)))
        return str(refused.value)

    assert "must be one Python file" in refusal("large", 30)  # so all of it was received
    assert "the limit is 30 MiB" in refusal("large", 31)
    assert "the limit is 0.25 MiB" in refusal("frontier", 26)


@pytest.mark.parametrize("name", ["Content-Type", "Accept"])
@pytest.mark.parametrize("charset", ["unknown", "idna"])
def test_a_header_with_an_unreadable_parameter_is_refused(server, name, charset):
    headers = {name: f"application/json; title*={charset}''text"}
    reply = httpx.get(f"{server.address}/api/v1/competitions/", headers=headers, trust_env=False)
    assert (reply.status_code, name in reply.json()["error"]["message"]) == (400, True)


def test_a_server_on_another_address_answers_only_to_its_own_names(serve, tmp_path):
    with serve(tmp_path, "--host", "127.0.0.2", "--workers", "0") as server:
        address = httpx.URL(server.address)
        for name, is_own in (("127.0.0.2", True), (socket.gethostname(), True), ("elsewhere.example", False)):
            reply = httpx.get(address, headers={"Host": name}, trust_env=False, timeout=PATIENCE_SECONDS)
            assert reply.status_code == (200 if is_own else 400), name
            with (
                socket.create_connection((address.host, address.port)) as opened,
                nullcontext() if is_own else pytest.raises(InvalidStatus, match="403"),
                connect(f"ws://{name}/ws/competitions/frontier/", sock=opened) as board,
            ):
                assert "snapshot" in board.recv(PATIENCE_SECONDS)


def test_a_worker_whose_sandbox_fails_its_self_test_takes_no_work(tmp_path, serve, sandbox):
    leaky = tmp_path / "bwrap"
    leaky.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        f"os.execv({shutil.which('bwrap')!r}, [word for word in sys.argv if word != '--unshare-net'])"
    )
    leaky.chmod(0o755)
    with serve(tmp_path, PATH=f"{tmp_path}:{os.environ['PATH']}") as server:
        submission = server.client().submit(POLICIES / "idle.py")
        until(lambda: "takes no work" in server.log)
        until(lambda: not having("worker", server.descendants()))
        assert "FAILS  No network" in server.log
        assert server.client().get(submission["url"]).json()["status"] == "queued"


@pytest.mark.release
def test_a_server_on_docker_with_a_model_review_scores_an_entry(serve, tmp_path, docker, provider):
    with serve(tmp_path, "--sandbox", "docker", **provider.environment) as server:
        done = server.client().verdict(server.client().submit(POLICIES / "convoy.py"))
    assert [run["status"] for run in done["runs"]] == ["succeeded"] * 4
    assert (done["score"] > 600, len(provider.requests)) == (True, 1)
    assert done["runs"][2]["peak_memory_mb"] > 1


def test_a_full_disk_refuses_an_upload_and_loses_nothing(tmp_path, prepared, sandbox):
    (disk := tmp_path / "data").mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", disk]
    command = [
        *small,
        sys.executable,
        "-m",
        "tests.e2e.full_disk",
        disk,
        prepared[0],
        prepared[1]["frontier"]["Red"],
    ]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, [done.stderr, *map(Path.read_text, tmp_path.glob("server.log"))]
