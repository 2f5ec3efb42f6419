import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from challenges.warehouse.engine import Shift, target_index
from challenges.warehouse.layout import BASES, Layout, neighbours
from challenges.warehouse.replay import Replay, Robot
from tests.support.entries import VECTORS
from warehouse_api import Action

STEPS = [json.loads(line) for line in (VECTORS / "warehouse" / "steps.jsonl").read_text().splitlines()]
STARTER = Layout.starter()
MOVES = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def codes(actions):
    return bytes(list(Action).index(action) for action in actions)


def robots(rows):
    return [Robot(n, (x, y), bool(carrying), count, (tx, ty)) for n, x, y, carrying, count, tx, ty in rows]


def plain_tick(before, actions):
    """A slow, direct implementation of the written rules."""
    start = [robot.position for robot in before]
    ends, after, taken = list(start), list(before), {robot.target for robot in before if robot.carrying}
    for n, (robot, action) in enumerate(zip(before, actions, strict=True)):
        dx, dy = MOVES.get(action, (0, 0))
        if (goal := (robot.position[0] + dx, robot.position[1] + dy)) in STARTER.free:
            ends[n] = goal
        can_take = robot.position in neighbours(robot.target) and robot.target not in taken
        if action == "pickup" and not robot.carrying and can_take:
            taken.add(robot.target)
            after[n] = robot._replace(carrying=True)
        if action == "drop" and robot.carrying and robot.position == BASES[robot.id].entry:
            target = STARTER.shelves[target_index("seed", robot.id, robot.deliveries + 1, 960)]
            after[n] = robot._replace(carrying=False, deliveries=robot.deliveries + 1, target=target)
    wanted, moves = list(ends), set(zip(start, ends, strict=True))
    ends = [here if (there, here) in moves else there for here, there in zip(start, ends, strict=True)]
    while max((claims := Counter(ends)).values()) > 1:
        ends = [here if claims[there] > 1 else there for here, there in zip(start, ends, strict=True)]
    blocked = sum(end != wish for end, wish in zip(ends, wanted, strict=True))
    return [robot._replace(position=end) for robot, end in zip(after, ends, strict=True)], blocked


def test_targets_follow_the_published_hash():
    assert (target_index("round-0", 0, 0, 960), target_index("round-0", 95, 3, 960)) == (448, 636)


@pytest.mark.parametrize("step", STEPS)
def test_reproduces_the_original_engines_ticks(step):
    shift = Shift(STARTER, "steps", robots(step["before"]))
    shift.step(codes(step["actions"]))
    assert (shift.robots(), shift.blocked_moves) == (robots(step["after"]), step["blocked_moves"])


@settings(max_examples=400)
@given(st.randoms(use_true_random=True))
def test_the_engine_agrees_with_the_plain_rules_in_a_crowd(rng):
    corner = sorted(cell for cell in STARTER.free if max(cell) <= 5)
    ids = sorted(rng.sample([0, 1, 48, 49, *range(2, 16)], rng.randint(1, 16)))
    before = [
        Robot(n, cell, rng.random() < 0.3, rng.randrange(3), rng.choice([(3, 3), (4, 3), (3, 4)]))
        for n, cell in zip(ids, rng.sample(corner, len(ids)), strict=True)
    ]
    actions = rng.choices(list(Action), k=len(ids))
    shift = Shift(STARTER, "seed", before)
    shift.step(codes(actions))
    assert (shift.robots(), shift.blocked_moves) == plain_tick(before, actions)


def test_a_byte_that_is_no_action_is_a_wait():
    shift = Shift(STARTER, "seed")
    start = shift.robots()
    for first in (7, 100, 160):
        shift.step(bytes(range(first, first + 96)))
    assert shift.robots() == start
    assert set("".join(shift.replay().actions)) == {"."}


@settings(max_examples=3)
@given(st.randoms(use_true_random=True))
def test_even_a_replay_of_pure_noise_is_exact_and_under_25_kb(rng):
    shift = Shift(STARTER, "seed")
    states = [tuple(shift.robots())]
    for _ in range(300):
        shift.step(bytes(rng.choices(range(7), weights=[1, 4, 4, 4, 4, 1, 1], k=96)))
        states.append(tuple(shift.robots()))
    packed = shift.replay().pack()
    assert len(packed) <= 25_000
    assert Replay.unpack(packed).frames() == states
