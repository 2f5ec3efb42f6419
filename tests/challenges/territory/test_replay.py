import gzip
import random

import pytest

from challenges.territory.challenge import Territory
from challenges.territory.replay import MOVES, Recording
from challenges.territory.terms import Terms
from podium.plugin import Entry, Game, Outcome, ReplayError, evaluate


@pytest.fixture(scope="module")
def match():
    recording, rng = (
        Recording(Terms(seed="é|b", seats=3, size=41, ticks=80, respawn_ticks=2)),
        random.Random(1),
    )
    for _ in range(80):
        recording.step(rng.choices(list(MOVES.values()), [5, 1, 2], k=3))
    return recording


@pytest.mark.slow
def test_the_examples_play_clean_and_repeatable_matches_with_small_replays(sandbox):
    entries = [Entry.read(path) for path in (*Territory.examples, *Territory.house_bots)]
    for entry in entries:
        Territory.entry.screen(entry, sandbox)
    patient = Territory(decision_ms=30_000, silence_seconds=30, setup_seconds=30)  # a stall changes no move
    first, again = (evaluate(patient, Game(("a",), seats=6), entries, sandbox) for _ in range(2))
    assert [seat_report.strikes for seat_report in first.seat_reports] == [0] * 6
    assert first.artifacts == again.artifacts
    assert len(first.artifacts[0].content) < 3000
    assert Territory.recompute(first.artifacts[0].content).recomputed == first.outcome
    assert sum(seat["coverage"] for seat in first.outcome.seats) > 25


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"{text}\n\n".encode("utf-16"),
    ],
)
def test_a_replay_reads_however_it_was_saved(match, saved):
    replayed = Territory.recompute(saved(gzip.decompress(match.pack()).decode()))
    assert replayed.recomputed == replayed.recorded == Outcome(*match.ground.metrics())
    assert len(list(replayed.frames)) == 80


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version":1', '"version":2', "Line 1 .* version"),
        ('"size":41', '"size":99999', "Line 1 .* size"),
        ('"ticks":80', '"ticks":81', "83 lines, not 82"),
        ('"seed":"', '"seed":"other', "Line 1: its spawns do not follow"),
        ('"moves":"S', '"moves":"X', "must be 3 of the letters"),
        ('{"moves"', "[" * 100_000, "Line 2 is not"),
        ('{"result"', '{"outcome"', "Line 82 is not"),
    ],
    ids=lambda text: text[:20],
)
def test_an_altered_replay_is_refused_with_the_line(match, old, new, cause):
    with pytest.raises(ReplayError, match=cause):
        Territory.recompute(gzip.decompress(match.pack()).decode().replace(old, new, 1).encode())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-20], "damaged"),
        (lambda packed: b"", "Line 1 is not"),
        (lambda packed: random.Random(1).randbytes(999), "Line 1 is not"),
        (lambda packed: gzip.compress(b" " * 2**23), "more than 2 MiB"),
    ],
)
def test_so_is_a_file_that_is_no_replay(match, spoil, cause):
    with pytest.raises(ReplayError, match=cause):
        Territory.recompute(spoil(match.pack()))
