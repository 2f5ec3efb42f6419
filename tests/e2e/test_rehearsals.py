"""`podium rehearse` plays each preset through a server of its own."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import time

import psutil
import pytest

from formats.season.models import Attempt
from tests.support.commands import PODIUM, podium
from tests.support.programs import need
from tests.support.server import preset
from tests.support.waiting import until

pytestmark = pytest.mark.slow


@pytest.mark.release
def test_rehearse_fails_if_an_example_does(tmp_path, sandbox):
    (tmp_path / "tight.toml").write_text(preset(budget_seconds=0.001))
    done = podium("rehearse", tmp_path / "tight.toml")
    assert done.returncode == 1
    assert "starter.py did not succeed. The entry used up its time budget" in done.stderr


@pytest.mark.release
def test_rehearse_plays_the_ladder_preset(sandbox):
    done = podium("rehearse", "ladder")
    assert (done.returncode, done.stderr) == (0, "")
    assert "round 4, match 4 won by" in done.stdout
    assert "Final ranking" in done.stdout


@pytest.mark.release
def test_rehearse_plays_the_agent_zip_preset(sandbox):
    done = podium("rehearse", "agent-zip")
    assert (done.returncode, done.stderr) == (0, "")
    assert "all 16 cases are sound" in done.stdout
    assert "rule_based succeeded, score 57.143" in done.stdout


@pytest.mark.release
def test_rehearse_plays_the_lab_preset(sandbox):
    done = podium("rehearse", "lab")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(
        f" is {status}\n" in done.stdout for status in ("verified", "unverified", "disputed", "withdrawn")
    )


def rehearsing(name, folder):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | {"TMPDIR": folder}}
    return psutil.Popen([PODIUM, "rehearse", name], text=True, **options)


def finds(folder, query):
    for file in folder.glob("podium-*/podium.sqlite3"):
        with (
            contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database,
            contextlib.suppress(sqlite3.OperationalError),  # not migrated yet
        ):
            return database.execute(query).fetchone()
    return False


@pytest.mark.release
def test_rehearse_plays_the_season_preset_though_its_bots_are_held_up(tmp_path, sandbox):
    with rehearsing("season", tmp_path) as rehearsal:
        until(
            lambda: rehearsal.poll() is not None or finds(tmp_path, f"SELECT 1 FROM {Attempt._meta.db_table}")
        )
        rehearsal.suspend()
        time.sleep(7)
        rehearsal.resume()
        printed, errors = rehearsal.communicate(timeout=300)
    assert (rehearsal.returncode, errors) == (0, "")
    assert (printed.count("careful scored 100"), printed.count("gullible scored 40")) == (3, 3)


@pytest.mark.release
def test_a_rehearsal_says_why_a_sub_round_cannot_be_played(tmp_path, sandbox):
    (file := tmp_path / "tight.toml").write_text(preset("season", call_budget=5))
    done = podium("rehearse", file)
    assert done.returncode == 1
    assert "s0-1-1-inbox cannot be played. The reference solver scores" in done.stderr


@pytest.mark.release
def test_rehearse_plays_the_icpc_preset(sandbox):
    need("c", "cpp", "go", "java", "javascript", "rust")
    done = podium("rehearse", "icpc")
    assert (done.returncode, done.stderr) == (0, "")
    for line in (
        "A Posts.java accepted",
        "A walk.c time limit",
        "B from_zero.go run time error",
        "C halving.js accepted",
    ):
        assert line in done.stdout


@pytest.mark.release
def test_rehearse_plays_the_optimize_preset_and_its_final(sandbox):
    need("c", "cpp", "java", "javascript")
    done = podium("rehearse", "optimize")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(each in done.stdout for each in ("exact.c partial", "5 entries played the final's cases"))


def test_rehearse_plays_the_predictions_preset_and_its_private_board(sandbox):
    done = podium("rehearse", "predictions")
    assert (done.returncode, done.stderr) == (0, "")
    assert all(each in done.stdout for each in ("3 entries were scored on the private part", "Private board"))


@pytest.mark.release
def test_rehearse_plays_a_tournament_though_its_server_is_killed_in_mid_round(tmp_path, sandbox):
    def is_in_mid_round():
        game = "SELECT 1 FROM podium_competitions_run WHERE state = 'running' AND stage_name LIKE 'Group %'"
        return finds(tmp_path, game)

    with rehearsing("tournament", tmp_path) as rehearsal:
        until(lambda: rehearsal.poll() is not None or is_in_mid_round())
        for process in rehearsal.children():
            os.killpg(process.pid, signal.SIGKILL)
        printed, errors = rehearsal.communicate(timeout=300)
    assert (rehearsal.returncode, errors.count("Starting it again")) == (0, 3), errors
    assert [
        printed.count(each) for each in ("groups: Group", "knockout: Semi-final", "knockout: won by")
    ] == [6, 2, 1]
