"""The plainest useful entry: every robot takes a shortest path and ignores the others.

Copy this file to begin. An entry is two functions: `create_layout` places the shelves, and `act`
picks one robot's action for one tick.

Robots that meet head-on wait for each other for ever, so the floor soon jams. Try next: step aside
when `observation.all_robot_positions` shows a robot in the way, or make the aisles one-way.
"""

from collections import deque
from functools import cache

from warehouse_api import Action, Observation, Position

MOVES = {Action.UP: (0, -1), Action.DOWN: (0, 1), Action.LEFT: (-1, 0), Action.RIGHT: (1, 0)}

# The starter layout: blocks of 2 x 10 shelves, with aisles two cells wide.
COLUMNS = [x for left in range(3, 48, 4) for x in (left, left + 1)]
ROWS = [y for top in (3, 15, 27, 39) for y in range(top, top + 10)]
SHELVES = [(x, y) for y in ROWS for x in COLUMNS]
FLOOR = {(x, y) for x in range(1, 51) for y in range(1, 51)}.difference(SHELVES)


def create_layout() -> dict[str, object]:
    return {"schema_version": 1, "shelves": SHELVES}


@cache  # the shelves never move, so one search serves every tick
def moves_towards(goal: Position) -> dict[Position, Action]:
    """For each floor cell, the first move of a shortest path to `goal`, by searching outwards from it."""
    moves: dict[Position, Action] = {}
    frontier = deque([goal])
    while frontier:
        x, y = frontier.popleft()
        for move, (dx, dy) in MOVES.items():
            cell = x - dx, y - dy  # the cell from which this move leads to (x, y)
            if cell in FLOOR and cell not in moves:
                moves[cell] = move
                frontier.append(cell)
    return moves


def act(observation: Observation) -> Action:
    # Nobody can stand on a shelf or a base: a robot picks up and drops from the cell beside it.
    goal = observation.base_position if observation.carrying_item else observation.target_item_position
    x, y = observation.position
    if abs(x - goal[0]) + abs(y - goal[1]) == 1:
        return Action.DROP if observation.carrying_item else Action.PICKUP
    return moves_towards(goal)[observation.position]
