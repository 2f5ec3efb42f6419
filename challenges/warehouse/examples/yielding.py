"""A central planner that looks one tick ahead: robots claim cells in turn, and the others make way.

Module state lasts from call to call, so the first robot's call can decide for the whole fleet. The
robot that has been on its errand longest claims its best next cell first. Whoever stands there must
move on at once, and may push a third robot in turn; if it cannot, the claimant tries its next best
cell. The method is known as priority inheritance with backtracking (PIBT).

No two robots ever collide, but they notice each other only when they touch, and being pushed back
wastes moves. Try next: prefer a direction in each lane, change the layout, or plan whole trips, as
planner.py does.
"""

import random
from collections import deque
from collections.abc import Mapping
from functools import cache

from warehouse_api import Action, Observation, Position

MOVES = {(0, -1): Action.UP, (0, 1): Action.DOWN, (-1, 0): Action.LEFT, (1, 0): Action.RIGHT}
COLUMNS = [x for left in range(3, 48, 4) for x in (left, left + 1)]
ROWS = [y for top in (3, 15, 27, 39) for y in range(top, top + 10)]
SHELVES = [(x, y) for y in ROWS for x in COLUMNS]
FLOOR = {(x, y) for x in range(1, 51) for y in range(1, 51)}.difference(SHELVES)


def create_layout() -> dict[str, object]:
    return {"schema_version": 1, "shelves": SHELVES}


@cache
def neighbours(cell: Position) -> list[Position]:
    return [other for dx, dy in MOVES if (other := (cell[0] + dx, cell[1] + dy)) in FLOOR]


@cache
def distances_to(goal: Position) -> dict[Position, int]:
    """Moves from each floor cell to one beside `goal`, which is a shelf or a base."""
    distance = dict.fromkeys(neighbours(goal), 0)
    frontier = deque(distance)
    while frontier:
        cell = frontier.popleft()
        for other in neighbours(cell):
            if other not in distance:
                distance[other] = distance[cell] + 1
                frontier.append(other)
    return distance


class Fleet:
    """What the robots have reported during one seed, and where each goes next."""

    def __init__(self) -> None:
        self.dice = random.Random(0)
        self.goals: dict[int, Position] = {}  # oldest errand first, which is the order of priority
        self.positions: Mapping[int, Position] = {}
        self.occupants: dict[Position, int] = {}
        self.next_cells: dict[int, Position] = {}
        self.claimed: set[Position] = set()

    def report(self, robot: int, goal: Position) -> None:
        if self.goals.get(robot) != goal:
            self.goals.pop(robot, None)  # a new errand joins the back of the queue
            self.goals[robot] = goal

    def plan(self, positions: Mapping[int, Position]) -> None:
        self.positions = positions
        self.occupants = {cell: robot for robot, cell in positions.items()}
        self.next_cells, self.claimed = {}, set()
        for robot in self.goals:
            if robot not in self.next_cells:
                self.claim(robot)

    def choices(self, robot: int) -> list[Position]:
        """Nearest to the goal first, then empty cells first. Chance breaks ties, and so breaks loops."""
        here, distance = self.positions[robot], distances_to(self.goals[robot])
        cells = [here, *neighbours(here)]
        return sorted(cells, key=lambda cell: (distance[cell], cell in self.occupants, self.dice.random()))

    def claim(self, robot: int) -> bool:
        """Give the robot its next cell, pushing others if need be. False if it is boxed in."""
        here = self.positions[robot]
        for cell in self.choices(robot):
            other = self.occupants.get(cell, robot)
            would_swap = other != robot and self.next_cells.get(other) == here
            if cell in self.claimed or would_swap:
                continue
            self.next_cells[robot] = cell
            self.claimed.add(cell)
            if other in self.next_cells or self.claim(other):
                return True
        self.next_cells[robot] = here  # the pusher's claim keeps everyone else out of this cell
        return False


fleet = Fleet()


def act(observation: Observation) -> Action:
    global fleet
    robot, here = observation.robot_id, observation.position
    if robot == 0:
        if observation.tick == 0:  # one process plays every seed
            fleet = Fleet()
        # The others have not been asked yet, so the plan uses the goals they gave a tick ago.
        fleet.plan(observation.all_robot_positions)
    goal = observation.base_position if observation.carrying_item else observation.target_item_position
    fleet.report(robot, goal)
    x, y = fleet.next_cells.get(robot, here)
    if (x, y) != here:
        return MOVES[x - here[0], y - here[1]]
    if here in neighbours(goal):
        return Action.DROP if observation.carrying_item else Action.PICKUP
    return Action.WAIT
