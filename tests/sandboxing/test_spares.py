"""Sandboxes that are started before they are needed."""

from dataclasses import replace

import pytest

from challenges.warehouse.challenge import Warehouse
from podium.plugin import Entry, Game, PythonFile, evaluate
from sandboxing import spares as module
from sandboxing.contract import Limits, Program, Sandbox, SandboxFailure
from sandboxing.spares import MAX_SPARES, Spares
from tests.support.needs import missing
from tests.support.waiting import until

ECHO = Program(command=("head", "-n1"), may_start_early=True, limits=Limits(wall_seconds=5))


class Recording(Sandbox):
    name = "recording"

    def __init__(self, sandbox):
        self.sandbox, self.started, self.is_broken = sandbox, [], False

    def allows_spares(self):
        return self.sandbox.allows_spares()

    def start(self, program):
        if self.is_broken:
            self.is_broken = False
            raise SandboxFailure("It is out of order.")
        self.started.append(process := self.sandbox.start(program))
        return process


@pytest.fixture
def recording(sandbox):
    if not sandbox.allows_spares():
        missing("Spare sandboxes need a cgroup that caps the CPUs.")
    return Recording(sandbox)


@pytest.fixture
def spares(recording):
    yield (made := Spares(recording))
    made.close()
    assert all(each._exit for each in recording.started)


def refilled(spares, recording, count=1):
    """Return the new spares."""
    before = len(recording.started)
    spares.refill()
    until(lambda: len(recording.started) == before + count)
    return recording.started[before:]


def test_a_spare_serves_once_and_only_its_own_program(spares, recording):
    spares.run_with_input(ECHO, b"first\n")
    [spare] = refilled(spares, recording)
    with spares.start(replace(ECHO, limits=Limits(wall_seconds=5, memory_mb=64))) as other:
        assert other is not spare
    assert (spares.run_with_input(ECHO, b"second\n")[1], len(recording.started)) == (b"second\n", 3)
    assert (spares.run_with_input(ECHO, b"third\n")[1], len(recording.started)) == (b"third\n", 4)


def test_the_wait_does_not_use_up_the_time_limit(spares, recording):
    spares.run_with_input(quick := replace(ECHO, limits=Limits(wall_seconds=0.2)), b"\n")
    [spare] = refilled(spares, recording)
    until(lambda: spare._stopwatch.own_seconds > 0.3)
    exited, output = spares.run_with_input(quick, b"late\n")
    assert (exited.limit, output, len(recording.started)) == (None, b"late\n", 2)


def test_a_spare_that_died_or_never_started_costs_the_run_nothing(spares, recording):
    spares.run_with_input(ECHO, b"\n")
    [spare] = refilled(spares, recording)
    spare._kill()
    until(lambda: spare._wait(0) is not None)
    assert spares.run_with_input(ECHO, b"one\n")[1] == b"one\n"
    recording.is_broken = True
    spares.refill()
    until(lambda: not recording.is_broken)
    assert spares.run_with_input(ECHO, b"two\n")[1] == b"two\n"


def test_an_unused_spare_is_stopped(spares, recording, monkeypatch):
    monkeypatch.setattr(module, "KEEP_SECONDS", 1)
    spares.run_with_input(ECHO, b"\n")
    [spare] = refilled(spares, recording)
    assert until(lambda: spare._exit).limit is None


def test_only_the_latest_programs_have_spares(spares, recording):
    for number in range(MAX_SPARES + 1):
        spares.run_with_input(replace(ECHO, environment={"N": str(number)}), b"\n")
        refilled(spares, recording)
    waiting = [each.program.environment["N"] for each in recording.started if not each._exit]
    assert waiting == ["1", "2", "3"]


def test_a_program_with_a_folder_or_without_consent_gets_no_spare(spares, recording, tmp_path):
    for changes in (
        {"mounts": {"/data": tmp_path}},
        {"folders": {"/data": tmp_path}},
        {"may_start_early": False},
    ):
        spares.run_with_input(replace(ECHO, **changes), b"\n")
    spares.run_with_input(ECHO, b"\n")
    assert refilled(spares, recording)[0].program == replace(ECHO, limits=Limits(wall_seconds=125))


def test_a_large_file_counts_towards_no_limit(sandbox):
    source = f"{Warehouse.examples[0].read_text()}\n{('#' * 1023 + chr(10)) * 2048}".encode()
    player = Warehouse.entry.player(Entry("entry.py", source), sandbox, Limits(disk_mb=1))
    player.prepare()
    assert player.stop().fault is None


def test_the_next_entry_is_screened_and_played_in_spares_and_finds_only_its_own_file(spares, recording):
    def logged(name):
        peek = "import glob\nprint([open(each).read()[-4:] for each in glob.glob('/tmp/.*/*')])\n"
        entry = Entry("entry.py", f"{Warehouse.examples[0].read_text()}\n{peek}# {name}".encode())
        PythonFile().screen(Entry("entry.py", f"name = {name!r}".encode()), spares)
        return evaluate(Warehouse(ticks=1), Game(("a",)), [entry], spares).logs

    assert logged("Ours") == ["['Ours']\n"]
    refilled(spares, recording, 2)
    assert (logged("Next"), len(recording.started)) == (["['Next']\n"], 4)
