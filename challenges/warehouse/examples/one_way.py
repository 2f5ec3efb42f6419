"""Traffic rules in place of a plan: every lane is one-way, and robots keep moving.

The starter layout's aisles are two cells wide, so each holds a lane in either direction. Robots
that keep to the lanes never meet head-on. Each robot still decides alone, from its own observation.

The rules are wasteful: robots hesitate even on an empty road, and turn off rather than queue. Try
next: hesitate only when another robot could want the same cell, give one lane right of way, or let
the robots share their intentions through a global, as yielding.py does.
"""

import random
from collections import deque
from functools import cache

from warehouse_api import Action, Observation, Position

MOVES = {Action.UP: (0, -1), Action.DOWN: (0, 1), Action.LEFT: (-1, 0), Action.RIGHT: (1, 0)}
HESITATION = 0.2  # the chance that a robot sits out a tick

COLUMNS = [x for left in range(3, 48, 4) for x in (left, left + 1)]
ROWS = [y for top in (3, 15, 27, 39) for y in range(top, top + 10)]
SHELVES = [(x, y) for y in ROWS for x in COLUMNS]
FLOOR = {(x, y) for x in range(1, 51) for y in range(1, 51)}.difference(SHELVES)


def create_layout() -> dict[str, object]:
    return {"schema_version": 1, "shelves": SHELVES}


def neighbours(cell: Position) -> dict[Action, Position]:
    """The floor cells beside a cell, by the move that leads to each."""
    around = {move: (cell[0] + dx, cell[1] + dy) for move, (dx, dy) in MOVES.items()}
    return {move: other for move, other in around.items() if other in FLOOR}


def legal_moves(cell: Position) -> dict[Action, Position]:
    """Keep right: odd columns run down and even ones up, odd rows run left and even ones right."""
    x, y = cell
    lanes = (Action.DOWN if x % 2 else Action.UP, Action.LEFT if y % 2 else Action.RIGHT)
    return {move: other for move, other in neighbours(cell).items() if move in lanes}


EXITS = {cell: legal_moves(cell) for cell in FLOOR}
ENTRANCES = {
    cell: [other for other in neighbours(cell).values() if cell in EXITS[other].values()] for cell in FLOOR
}


@cache
def distances_to(goal: Position) -> dict[Position, int]:
    """Legal moves from each cell to one beside `goal`, by searching backwards along the lanes."""
    distance = dict.fromkeys(neighbours(goal).values(), 0)
    frontier = deque(distance)
    while frontier:
        cell = frontier.popleft()
        for other in ENTRANCES[cell]:
            if other not in distance:
                distance[other] = distance[cell] + 1
                frontier.append(other)
    return distance


def hesitates(observation: Observation) -> bool:
    """Nobody wins a contested cell, so two robots that both insisted would block each other for ever."""
    dice = random.Random(f"{observation.tick} {observation.robot_id}")
    return dice.random() < HESITATION


def act(observation: Observation) -> Action:
    goal = observation.base_position if observation.carrying_item else observation.target_item_position
    distance = distances_to(goal)
    if distance[observation.position] == 0:
        return Action.DROP if observation.carrying_item else Action.PICKUP
    robots = set(observation.all_robot_positions.values())
    exits = {move: cell for move, cell in EXITS[observation.position].items() if cell not in robots}
    if not exits or hesitates(observation):
        return Action.WAIT
    # Take the best empty exit even if it is a detour: four robots that queued could lock a crossing.
    return min(exits, key=lambda move: distance[exits[move]])
