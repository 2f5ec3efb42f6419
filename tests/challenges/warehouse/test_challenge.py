import hashlib
import json
import re
from functools import partial

import pytest

from challenges.contracts.challenge import Game
from challenges.contracts.submission_kind import Entry
from challenges.runtime.driver import evaluate
from challenges.warehouse.challenge import REPLAY, TOTALS_BY_SEED, Warehouse
from challenges.warehouse.engine import Shift
from challenges.warehouse.layout import Layout
from challenges.warehouse.replay import Replay
from competitions.setup.competition_file import Definition
from sandboxing.plain import Plain
from tests.support.entries import VECTORS, entry, policy

EVALUATIONS = [
    json.loads(line) for line in (VECTORS / "warehouse/evaluations.jsonl").read_text().splitlines()
]
PUBLIC = Game(tuple(Warehouse.public_seeds))
TRIAL = Game((Warehouse.public_seeds[0],), trial=True)


def play_in(sandbox, entry, game=PUBLIC, observe=None, **settings):
    return evaluate(Warehouse(**{"ticks": 5, **settings}), game, [entry], sandbox, observe=observe)


@pytest.fixture
def play(sandbox):
    return partial(play_in, sandbox)


def digest(robots):
    rows = ((*robot.position, int(robot.carrying), robot.deliveries, *robot.target) for robot in robots)
    return hashlib.sha256(";".join(",".join(map(str, row)) for row in rows).encode()).hexdigest()[:12]


def artifacts(report):
    return {artifact.name: artifact.content for artifact in report.artifacts}


@pytest.mark.parametrize(
    ("fixture", "expected"),
    [
        *(("sandbox", each) for each in EVALUATIONS),
        pytest.param("docker", EVALUATIONS[-1], marks=pytest.mark.docker),
        pytest.param(None, EVALUATIONS[-1], marks=pytest.mark.slow),
    ],
    ids=lambda each: f"{each['policy']}-{each['memory']}" if isinstance(each, dict) else each,
)
def test_reproduces_the_original_engines_evaluations(request, expected, fixture):
    box = request.getfixturevalue(fixture) if fixture else Plain()
    challenge, exchanges = Warehouse(memory=expected["memory"]), []
    report = evaluate(challenge, PUBLIC, [policy(expected["policy"])], box, observe=exchanges.append)

    assert report.outcome.seats[0]["deliveries"] == expected["score"]
    totals = [{metric.name: seed[metric.name] for metric in Warehouse.metrics} for seed in expected["seeds"]]
    assert json.loads(artifacts(report)[TOTALS_BY_SEED])["seeds"] == totals

    # The replies that came out of the sandbox lead through the same states.
    layout = Layout.parse(exchanges[0].reply)
    replies = iter(exchange.reply for exchange in exchanges if exchange.function == "act")
    for seed in expected["seeds"]:
        shift = Shift(layout, seed["seed"])
        digests = [digest(shift.robots())]
        for _ in range(300):
            shift.step(next(replies))
            digests.append(digest(shift.robots()))
        assert {tick: digests[int(tick)] for tick in seed["digests"]} == seed["digests"]

    frames, first = Replay.unpack(artifacts(report)[REPLAY]).frames(), expected["seeds"][0]["digests"]
    assert {tick: digest(frames[int(tick)]) for tick in first} == first
    assert len(artifacts(report)[REPLAY]) <= 25_000


@pytest.mark.slow
def test_the_examples_get_stronger_up_to_a_planner_above_850(play):
    reports = [play(Entry.read(example), ticks=300) for example in Warehouse.examples]
    scores = [report.outcome.seats[0]["deliveries"] for report in reports]
    assert scores == sorted(set(scores))
    assert scores[0] > 0
    assert scores[-1] > 850


def test_observations_are_as_documented_and_may_be_kept(play):
    checker = """
        import copy, dataclasses, sys
        from warehouse_api import *
        kept, calls = [], 0
        def act(seen, /):
            global calls
            try:
                check(seen)
            except Exception as error:
                sys.exit(repr(error))
            calls += 1
            return Action.DOWN
        def check(seen):
            assert type(seen) is Observation and seen == dataclasses.replace(seen) == copy.copy(seen)
            assert (seen.tick, seen.robot_id) == divmod(calls % (5 * 96), 96)
            assert list(vars(seen)) == [field.name for field in dataclasses.fields(seen)]
            for cell in (seen.position, seen.base_position, seen.target_item_position):
                assert type(cell) is tuple and {type(n) for n in cell} == {int}
            assert seen.carrying_item is False and seen.all_robot_positions[seen.robot_id] == seen.position
            assert list(seen.all_robot_positions) == list(range(96))
            at = lambda cell: seen.grid[cell[1]][cell[0]]
            assert type(seen.grid) is type(seen.grid[0]) is tuple and at((0, 0)) is CellType.EMPTY
            assert at(seen.base_position) is CellType.BASE and at(seen.target_item_position) is CellType.SHELF
            kept.append(seen)
            assert (kept[0].tick, kept[0].position, kept[0].all_robot_positions[0]) == (0, (3, 1), (3, 1))
    """
    assert play(policy("idle", checker)).fault is None


@pytest.mark.slow
def test_every_allowed_library_works_and_numba_may_cache(backend):
    report = play_in(
        backend,
        policy(
            "idle",
            """
            import networkx, numba, numpy, scipy.optimize, sortedcontainers
            @numba.njit(cache=True, parallel=True)
            def total(values):
                return values.sum()
            columns = scipy.optimize.linear_sum_assignment(numpy.eye(2))[1]
            connected = networkx.has_path(networkx.path_graph(3), 0, 2)
            print(total(columns), connected, sortedcontainers.SortedList("ba"))
            """,
        ),
    )
    assert (report.fault, report.logs) == (None, ["1 True SortedList(['a', 'b'])\n"])


def test_hashes_repeat_from_run_to_run(play):
    hashing = policy("idle", "print(hash('text'))")
    assert play(hashing).logs == play(hashing).logs != [""]


@pytest.mark.parametrize(
    ("code", "status", "cause"),
    [
        ("def broken(:", "failed", r"syntax error\. Line 14: "),
        ("1 / 0", "failed", "raised an exception. Line 14: ZeroDivisionError"),
        ("import yaml", "failed", "No module named 'yaml'"),
        ("del act", "failed", r"Define act\(\)"),
        ("def create_layout(): return None", "failed", "A layout is a dict"),
        (
            "def create_layout(): return {'schema_version': 1, 'shelves': {(2, 2)}}",
            "failed",
            "must be a list",
        ),
        (
            "import numpy\n"
            "def create_layout(): return {'schema_version': 1, 'shelves': [[numpy.int64(2), 2]]}",
            "failed",
            r"plain ints, not \['np.int64\(2\)', 2\]",
        ),
        (
            "fixed, xs = create_layout(), iter([20, 22])\n"
            "def create_layout():\n  fixed['shelves'][0] = [next(xs), 14]\n  return fixed",
            "failed",
            r"same shelves on every call.*\(20, 14\)",
        ),
        ("def act(o): raise SystemExit(3)", "failed", "raised SystemExit. Line 14: SystemExit: 3"),
        ("def act(o): exit()", "failed", "raised SystemExit"),
        ("import os\ndef act(o): os._exit(7)", "failed", "ended before the run did. Exit code 7"),
        ("import ctypes\ndef act(o): ctypes.string_at(0)", "failed", "killed by SIGSEGV"),
    ],
)
def test_a_fault_gets_a_verdict_that_names_its_cause(play, code, status, cause):
    report = play(policy("idle", code))
    assert (report.status, report.outcome) == (status, None)
    assert re.search(cause, str(report.fault))


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("hoard = b'x' * 600_000_000\ntime.sleep(5)", "the memory limit of 400 MB"),
        ("for n in range(300): open(f'/tmp/{n}', 'wb').write(bytes(2**20))", "the disk limit of 256 MB"),
        (
            "for _ in range(99): threading.Thread(target=time.sleep, args=(5,)).start()",
            "the limit of 64 processes and threads",
        ),
        ("for _ in range(99): os.write(2, bytes(2**20))", "the output limit of 64 MB"),
    ],
    ids=["memory", "disk", "threads", "output"],
)
def test_the_verdict_names_the_limit_that_was_passed(backend, code, limit):
    report = play_in(backend, policy("idle", f"import os, threading, time\n{code}"), memory_mb=400)
    assert report.fault.verdict == f"The entry passed {limit}."


@pytest.mark.parametrize("code", ["while True: pass", "def act(o):\n  while True: print('x' * 999)"])
def test_an_endless_loop_times_out(play, code):
    report = play(policy("idle", code), budget_seconds=1)
    assert (report.status, str(report.fault)) == ("timed_out", "The entry used up its time budget of 1 s.")


def test_a_print_flood_is_cut_short_and_does_no_harm(play):
    report = play(policy("idle", "def act(o):\n  print('x' * 200_000)\n  return 'down'"))
    assert report.outcome == play(policy("idle", "def act(o): return 'down'")).outcome
    assert len(report.logs[0]) < 70_000
    assert report.logs[0].endswith("The rest was dropped.]\n")


def test_an_exception_in_act_is_a_wait_and_the_first_is_shown(play):
    report = play(policy("idle", "def act(o): return [][0]"))
    assert report.outcome == play(policy("idle")).outcome
    assert report.logs[0].count("IndexError") == 1


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def act(o): return [][0]", "Line 14: IndexError: list index out of range"),
        ("def act(): pass", "TypeError: act() takes 0 positional arguments but 1 was given"),
    ],
)
def test_an_act_that_always_raises_fails_its_trial_with_the_traceback(play, code, cause):
    report = play(policy("idle", code), TRIAL)
    assert (report.status, report.fault.verdict) == ("failed", "act() raised an exception on every call.")
    assert report.fault.detail == cause
    assert cause.removeprefix("Line 14: ") in report.logs[0]


def test_an_act_that_returns_once_passes_its_trial(play):
    assert play(policy("idle", "def act(o): assert (o.tick, o.robot_id) == (4, 95)"), TRIAL).fault is None


def test_by_default_no_replay_is_made_of_a_hidden_seed(play):
    assert REPLAY not in artifacts(play(policy("idle"), Game(("hidden",), secret=True)))
    assert Definition.load("frontier").problems[0].settings["replay"] == "public"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"# -*- coding: latin-1 -*-\n{text}".encode("latin-1"),
        lambda text: f"# coding: utf-8\n{text}".replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"# coding: cp850\n{text}".encode("cp850"),
    ],
)
@pytest.mark.slow
def test_a_file_scores_the_same_however_it_was_saved(play, sandbox, saved):
    clean = policy("convoy", "assert ord('ñ') == 241")
    variant = entry(saved(clean.content.decode()))
    Warehouse.entry.screen(variant, sandbox)
    assert play(variant, ticks=30).outcome.seats == play(clean, ticks=30).outcome.seats


@pytest.mark.parametrize(
    ("replay", "trial", "ticks", "has_replay"),
    [
        ("first", True, 2, False),
        ("first", False, 5, True),
        ("public", True, 5, True),
        ("public", False, 5, False),
    ],
)
def test_the_replay_setting_chooses_which_run_is_shown(play, replay, trial, ticks, has_replay):
    exchanges = []
    report = play(
        policy("idle"),
        Game(("seed",), trial=trial, secret=not trial),
        exchanges.append,
        replay=replay,
        trial_ticks=2,
    )
    assert sum(exchange.function == "act" for exchange in exchanges) == ticks
    assert (REPLAY in artifacts(report)) is has_replay


@pytest.mark.parametrize(
    ("settings", "scored_seeds", "seconds"),
    [({}, 3, 80), ({}, 1, 180), ({}, 10, 45), ({"replay": "first", "trial_ticks": 30}, 3, 35)],
)
def test_a_trials_budget_follows_its_length(settings, scored_seeds, seconds):
    challenge = Warehouse(**settings)
    assert challenge.budget_for(Game(("a",), trial=True, scored_seeds=scored_seeds)) == pytest.approx(seconds)
    assert challenge.budget_for(PUBLIC) == 180


def test_an_endless_loop_leaves_the_servers_trial_early(make_event):
    event = make_event(challenge="warehouse", settings={"budget_seconds": 1.2}, seeds=list("abcde"))
    submission = event.play(policy("idle", "while True: pass"))
    assert event.read(submission)["verdict"] == "The entry used up its time budget of 0.4 s."
