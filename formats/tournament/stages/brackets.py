"""The shapes of knockout brackets: which match feeds which. They do not depend on any result."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

WINNERS, LOSERS = "Winners' bracket", "Losers' bracket"
GRAND_FINAL, THIRD_PLACE = "Grand final", "Third place"


class Source(NamedTuple):
    kind: Literal["seed", "winner", "loser"]
    number: int  # the seed from 0, or the slot of a match


@dataclass(frozen=True)
class Node:
    name: str
    section: str
    round: str
    sources: tuple[Source, Source]
    loser_place: int  # the worst place that a team in this match can still get
    winner_place: int | None = None  # if the winner plays no further match


def size_for(teams: int) -> int:
    return 1 << (teams - 1).bit_length()


def seed_order(size: int) -> list[int]:
    """Return the seeds from 0, from the top of a bracket to its bottom. The best meets the worst."""
    order = [0]
    while len(order) < size:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return order


def single(size: int, has_third_place: bool) -> list[Node]:
    nodes: list[Node] = []
    field, semi_finals = [Source("seed", each) for each in seed_order(size)], list[int]()
    while (count := len(field)) > 1:
        title = {2: "Final", 4: "Semi-final", 8: "Quarter-final"}.get(count, f"Round of {count}")
        if count == 2 and has_third_place and semi_finals:
            _add_round(nodes, THIRD_PLACE, THIRD_PLACE, _as("loser", semi_finals), 4, winner_place=3)
        semi_finals = _add_round(nodes, "", title, field, count, winner_place=1 if count == 2 else None)
        field = _as("winner", semi_finals)
    return nodes


def double(size: int) -> list[Node]:
    """Return the matches in an order in which they can be played. The last is the second grand final."""
    nodes: list[Node] = []
    field, survivors, losers_rounds = [Source("seed", each) for each in seed_order(size)], list[Source](), 0

    def add_losers_round(teams: list[Source], still_in: int) -> list[Source]:
        nonlocal losers_rounds
        losers_rounds += 1
        title = "Losers' final" if still_in == 3 else f"Losers' round {losers_rounds}"
        return _as("winner", _add_round(nodes, LOSERS, title, teams, still_in))

    for number in range(1, size.bit_length()):
        count = len(field)
        title = "Winners' final" if count == 2 else f"Winners' round {number}"
        slots = _add_round(nodes, WINNERS, title, field, count if number == 1 else count + count // 2)
        field, dropped = _as("winner", slots), _as("loser", slots)
        if survivors:  # they drop in from alternate ends, so that a team does not soon meet its last rival
            pairs = zip(dropped[:: 1 if number % 2 else -1], survivors, strict=True)
            dropped = add_losers_round([each for pair in pairs for each in pair], count + count // 2)
        survivors = add_losers_round(dropped, count) if len(dropped) > 1 else dropped
    [first] = _add_round(nodes, WINNERS, GRAND_FINAL, [*field, *survivors], 2)
    _add_round(nodes, WINNERS, "Second grand final", [Source("loser", first), Source("winner", first)], 2, 1)
    return nodes


def _add_round(
    nodes: list[Node],
    section: str,
    title: str,
    field: list[Source],
    loser_place: int,
    winner_place: int | None = None,
) -> list[int]:
    """Add a match for each two sources, and return their slots."""
    first, pairs = len(nodes), list(zip(field[::2], field[1::2], strict=True))
    for number, pair in enumerate(pairs, 1):
        name = title if len(pairs) == 1 else f"{title}{', match' * title[-1].isdigit()} {number}"
        nodes.append(Node(name, section, title, pair, loser_place, winner_place))
    return list(range(first, len(nodes)))


def _as(kind: Literal["winner", "loser"], slots: list[int]) -> list[Source]:
    return [Source(kind, slot) for slot in slots]
