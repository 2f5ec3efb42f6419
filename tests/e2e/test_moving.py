"""An event moves from one machine to the scaled mode and back, by backups."""

import json
import os
import signal
import subprocess
import threading
import zipfile
from contextlib import contextmanager

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from challenges.warehouse.challenge import Warehouse
from podium.client import Client
from podium.plugin import Entry
from podium.server.supervisor import STOP_SECONDS
from tests.support import services
from tests.support.commands import PODIUM, podium
from tests.support.data_folders import data_folder
from tests.support.entries import STOPS_IN_SCORING
from tests.support.processes import stopped_descendant
from tests.support.server import Server, prepare, preset
from tests.support.waiting import PATIENCE_SECONDS, until

QUICK = preset(ticks=60, cooldown_seconds=0, baseline=0, static_screen=False, seed_count=1)


def variation(number):
    return Entry(
        "entry.py",
        Warehouse.examples[1].read_bytes().replace(b"HESITATION = 0.2", b"HESITATION = 0.%d" % number),
    )


def kept(client):
    """By number: each scored submission as its team reads it, and its files."""
    found = {}
    for shown in client.read("submissions/")["results"]:
        if shown["status"] == "succeeded":
            urls = [shown["source_url"], *(each["url"] for run in shown["runs"] for each in run["artifacts"])]
            found[shown["id"]] = (
                json.dumps(shown).replace(client.address, ""),
                [client.get(url).content for url in urls],
            )
    return found


def get(server, path, **options):
    return httpx.get(server.address + path, trust_env=False, timeout=60, **options)


@contextmanager
def remote_worker(folder, variables):
    with (folder / "worker.log").open("w") as log:
        command = [PODIUM, "worker", "--slots", "1", "--data", folder / "worker"]
        worker = subprocess.Popen(command, env=variables, stdout=log, stderr=log)
    try:
        yield worker
    finally:
        worker.send_signal(signal.SIGINT)
        worker.wait(PATIENCE_SECONDS)


@pytest.fixture
def scaled(sandbox):
    with services.running() as started:
        yield started


@pytest.mark.services
def test_a_backup_under_load_goes_on_in_the_scaled_mode_and_comes_back(scaled, tmp_path):
    for name in ("first", "scaled", "last"):
        (tmp_path / name).mkdir()
    token = prepare(tmp_path / "first/data", ["Red"], quick=QUICK)["quick"]["Red"]
    with Server(tmp_path / "first") as server:
        client, is_over = Client(server.address, "quick", token), threading.Event()

        def keep_submitting():
            while not is_over.is_set():
                client.verdict(client.send(variation(len(sent) + 1)))
                sent.append(client.read("leaderboard/")["tables"])

        sent, team = [], threading.Thread(target=keep_submitting)
        team.start()
        try:
            until(lambda: len(sent) >= 3)
            assert "Competitions: 1." in server.command("backup", tmp_path / "first.zip")
        finally:
            is_over.set()
            team.join()
        originals = kept(client)
    assert (tmp_path / "first.zip").stat().st_mode & 0o077 == 0

    variables = os.environ | scaled.environment | {"PODIUM_DATA": str(tmp_path / "admin")}
    assert "Start this version's server" in podium("worker", env=variables).stderr
    assert "Set PODIUM_SECRET_KEY to" in podium("restore", tmp_path / "first.zip", env=variables).stdout
    assert "competitions here already" in podium("restore", tmp_path / "first.zip", env=variables).stderr
    with Server(tmp_path / "scaled", "--workers", "0", "--web", "2", **scaled.environment) as server:
        client = Client(server.address, "quick", token)
        restored = kept(client)
        assert len(restored) >= 3
        assert restored == {number: originals[number] for number in range(1, len(restored) + 1)}
        assert client.read("leaderboard/")["tables"] == sent[len(restored) - 1]
        assert get(server, "/readyz").json()["parts"][0] == "workers"
        assert json.loads(server.log.splitlines()[-1]).keys() >= {"timestamp", "level", "logger", "message"}

        with remote_worker(tmp_path, variables) as worker:
            until(lambda: client.read("team/")["can_submit"] and get(server, "/readyz").is_success)
            slow = client.send(STOPS_IN_SCORING)
            entry = stopped_descendant(worker.pid)
            worker.terminate()
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(STOP_SECONDS + 1)  # longer than a shutdown that does not drain would wait
            entry.resume()
            assert worker.wait(PATIENCE_SECONDS) == 0
        assert client.read(slow["url"])["status"] == "succeeded"  # it was drained
        assert [path.name for path in (tmp_path / "worker").iterdir() if path.is_dir()] == []
        figures = {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(get(server, "/metrics").text)
            for sample in family.samples
        }
        assert (figures["podium_submissions_total", "quick"], figures["podium_workers",]) == (slow["id"], 0)

        before = kept(client), client.read("leaderboard/")
        podium("backup", tmp_path / "second.zip", env=variables).check_returncode()
        scaled.store.__exit__()
        with pytest.raises(Exception, match="could not store the file"):
            client.send(variation(99))

    podium(
        "restore", tmp_path / "second.zip", "--data", data_folder(tmp_path / "last/data")
    ).check_returncode()
    with Server(tmp_path / "last", "--workers", "0") as server:
        client = Client(server.address, "quick", token)
        assert (kept(client), client.read("leaderboard/")) == before
        assert client.send(variation(98))["id"] == slow["id"] + 1

    with zipfile.ZipFile(tmp_path / "second.zip", "a") as backup:
        backup.writestr(f"files/{'0' * 64}", "damaged")
    refused = podium("restore", tmp_path / "second.zip", "--data", data_folder(tmp_path / "other"))
    assert (refused.returncode, "has other content" in refused.stderr) == (2, True)
