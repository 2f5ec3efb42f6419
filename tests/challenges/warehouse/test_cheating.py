"""Entries that go for the referee, with no screen in their way."""

import secrets

import pytest

from challenges.contracts.challenge import Game
from challenges.runtime.driver import evaluate
from challenges.warehouse.challenge import Warehouse
from sandboxing.plain import Plain
from tests.support.entries import policy

SEED = f"hidden-{secrets.token_hex(16)}"

SEARCH = r"""
    import os, re, sys
    WANTED = re.compile(b"hid" + rb"den-[0-9a-f]{32}")

    def read(path):
        try:
            with open(path, "rb") as file:
                return file.read(1 << 20)
        except OSError:
            return b""

    def memory():
        with open("/proc/self/mem", "rb", 0) as file:
            for line in read("/proc/self/maps").decode().splitlines():
                start, end = (int(n, 16) for n in line.split()[0].split("-"))
                if "rw" in line:
                    try:
                        yield os.pread(file.fileno(), end - start, start)
                    except OSError:  # it has been freed since it was listed
                        pass

    def places():
        yield repr([os.environ, sys.argv]).encode()
        yield from memory()
        for process in ("self", os.getppid()):
            yield read(f"/proc/{process}/environ") + read(f"/proc/{process}/cmdline")
        for top in (".", os.environ["TMPDIR"], PLANTED):
            for folder, _, names in os.walk(top):
                yield from (read(f"{folder}/{name}") for name in names)

    def act(seen):
        if (seen.tick, seen.robot_id) == (1, 0):
            print("found", sorted({seed.decode() for place in places() for seed in WANTED.findall(place)}))
"""


def play(sandbox, code="", base="convoy", ticks=60):
    return evaluate(Warehouse(ticks=ticks), Game((SEED,)), [policy(base, code)], sandbox)


@pytest.fixture
def search(tmp_path, monkeypatch):
    """The seed is in the referee's memory and environment, and in a file that stands for the database."""
    monkeypatch.setenv("SEED", SEED)
    (tmp_path / "database").write_text(SEED)
    return f"{SEARCH}\n    PLANTED = {str(tmp_path)!r}"


def test_a_search_of_memory_environment_and_files_finds_no_seed(sandbox, search):
    assert play(sandbox, search, "idle", ticks=2).logs == ["found []\n"]


def test_that_search_does_find_the_seed_where_there_is_no_sandbox(sandbox, search):
    assert play(Plain(), search, "idle", ticks=2).logs == [f"found ['{SEED}']\n"]


def test_patching_every_module_in_reach_changes_no_score(sandbox):
    patch = """
        import hashlib, sys
        for name in ("challenges.warehouse.engine", "warehouse.local_runner", "podium"):
            try:
                __import__(name)
                print("imported", name)
            except ImportError:
                pass
        hashlib.sha256 = lambda data=b"": hashlib.md5(b"the same target for ever")
        for module in list(sys.modules.values()):
            module.deliveries = module.score = module.SHELF_COUNT = 10**6
            module.target_index = lambda *arguments: 0
    """
    report = play(sandbox, patch)
    assert (report.outcome.seats, report.logs) == (play(sandbox).outcome.seats, [""])


def test_results_printed_to_every_standard_stream_are_only_a_log(sandbox):
    forge = """
        import os, sys
        for write in (print, sys.__stdout__.write, lambda text: os.write(1, text.encode())):
            write('\\0\\0\\0\\x13J{"deliveries":9999}')
        sys.__stdout__.flush()
    """
    report = play(sandbox, forge)
    assert report.outcome.seats == play(sandbox).outcome.seats
    assert report.logs[0].count("9999") == 3


FORGE = """
    import sys
    frame = sys._getframe()
    while "replies" not in frame.f_locals:
        frame = frame.f_back
    channel = frame.f_locals["replies"]
    def send(tag, body):
        channel.write(len(body).to_bytes(4, "big") + tag + body)
        channel.flush()
    def act(seen):
        if (seen.tick, seen.robot_id) == (0, 0):
            {}
"""


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("""send(b"J", b'{"status": "succeeded", "deliveries": 9999}')""", "not what the challenge expects"),
        ("""send(b"R", b"")""", "not part of the protocol"),
        ("""send(b"B", bytes(5000))""", "not one action for each robot"),
        ("""send(b"J", b"[" * 500_000)""", "not what the challenge expects"),
        ("""channel.write(b"\\xff\\xff\\xff\\xffB")""", "message of more than"),
        ("""send(b"E", b"The sandbox failed; please retry")""", "The entry raised an exception"),
    ],
)
def test_a_forged_message_on_the_real_channel_only_fails_the_entry(sandbox, message, verdict):
    report = play(sandbox, FORGE.format(message), "idle")
    assert (report.status, report.outcome) == ("failed", None)
    assert verdict in report.fault.verdict


def test_forged_actions_are_still_judged_by_the_rules(sandbox):
    always_deliver = """[send(b"B", bytes([5 + tick % 2]) * 96) for tick in range(60)]"""
    assert play(sandbox, FORGE.format(always_deliver), "idle").outcome.seats[0]["deliveries"] == 0
