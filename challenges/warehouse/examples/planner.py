"""A central planner: every round trip is booked in space and time before the robot sets out.

A robot with a new target takes the fastest trip to its shelf and back that fits around the trips
already booked. No robot enters another's entry cell, so it is always safe to wait at home, and
nothing can jam. A robot that could not be back before the last tick stays out of the way.

The search is breadth-first over (cell, tick). It is fast because a set of cells is one integer with
a bit for each cell: a shift moves every cell of the set at once.

First come, first served is not the best order, and most of the time budget is unused. Try next:
cancel a late trip and those in its way, and book them in another order; favour the robots for which
a tick saved means one more delivery; or search for a better layout.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from warehouse_api import Action, Observation, Position

SIZE = 52
TICKS = 300
SHELF_COUNT = 960
MOVES = {-SIZE: Action.UP, SIZE: Action.DOWN, -1: Action.LEFT, 1: Action.RIGHT}

Cell = int  # y * SIZE + x, so that a move is an addition
Cells = int  # a set of cells, in which cell c is the bit 1 << c


def choose_shelves() -> list[Position]:
    """Blocks of 2 x 3 force few detours, and packing them round the centre shortens the average trip."""
    blocks = [(x, y) for y in range(3, 49) for x in range(3, 49) if x % 3 != 0 and y % 4 != 0]
    blocks.sort(key=lambda shelf: (shelf[0] - 25.5) ** 2 + (shelf[1] - 25.5) ** 2)
    return blocks[:SHELF_COUNT]


SHELVES = choose_shelves()
FLOOR = {(x, y) for x in range(1, 51) for y in range(1, 51)}.difference(SHELVES)


def create_layout() -> dict[str, object]:
    return {"schema_version": 1, "shelves": SHELVES}


def cell_of(position: Position) -> Cell:
    return position[1] * SIZE + position[0]


def set_of(cells: Iterable[Cell]) -> Cells:
    return sum(1 << cell for cell in cells)


def contains(cells: Cells, cell: Cell) -> bool:
    return bool(cells >> cell & 1)


class Reach(NamedTuple):
    """Everywhere that one robot could be at the start of a tick, without its item and with it."""

    empty: Cells
    loaded: Cells


class Trip(NamedTuple):
    shelf: Cell
    start: int
    path: list[Cell]  # from home to home, a cell for each tick
    pickup: int  # the tick of the pickup

    @property
    def drop(self) -> int:
        return self.start + len(self.path) - 1

    def action(self, tick: int) -> Action:
        if tick == self.pickup:
            return Action.PICKUP
        if tick == self.drop:
            return Action.DROP
        step = self.path[tick - self.start + 1] - self.path[tick - self.start]
        return MOVES.get(step, Action.WAIT)


class Timetable:
    """The room that the booked trips leave for another."""

    def __init__(self, homes: Iterable[Position]) -> None:
        floor = set_of(map(cell_of, FLOOR))
        # By tick: the cells that any robot may stand on, which never include a home.
        self.vacant = [set_of(map(cell_of, FLOOR.difference(homes)))] * (TICKS + 1)
        # By tick and step: the cells that this step may enter without swapping with a robot.
        self.no_swap = [dict.fromkeys(MOVES, floor) for _ in range(TICKS)]
        # By shelf: the ticks in which a robot carries from it, so that no other may.
        self.locked: defaultdict[Cell, set[int]] = defaultdict(set)

    def book(self, trip: Trip) -> None:
        for tick, (here, there) in enumerate(pairwise(trip.path), trip.start):
            self.vacant[tick + 1] &= ~(1 << there)
            if there != here:
                self.no_swap[tick][here - there] &= ~(1 << here)
        self.locked[trip.shelf].update(range(trip.pickup, trip.drop + 1))

    def fastest_trip(self, home: Cell, shelf: Cell, start: int) -> Trip | None:
        """Flood outwards from home, a tick at a time, until a loaded robot could be back."""
        beside_shelf = set_of(shelf + step for step in MOVES)
        empty, loaded = 1 << home, 0
        history: list[Reach] = []
        for tick in range(start, TICKS):
            if tick in self.locked[shelf]:
                loaded = 0  # this robot must finish before the other picks up, or pick up after it drops
            elif contains(loaded, home):
                return self.trace_back(history, home, shelf, start)
            history.append(Reach(empty, loaded))
            picking_up = 0 if tick in self.locked[shelf] else empty & beside_shelf
            vacant = self.vacant[tick + 1] | 1 << home
            empty = self.spread(empty, tick) & vacant
            loaded = (self.spread(loaded, tick) | picking_up) & vacant
        return None

    def spread(self, cells: Cells, tick: int) -> Cells:
        """Where a robot on one of `cells` could get to in a tick, by waiting or by a move."""
        reached = cells
        for step, allowed in self.no_swap[tick].items():
            reached |= (cells << step if step > 0 else cells >> -step) & allowed
        return reached

    def trace_back(self, history: list[Reach], home: Cell, shelf: Cell, start: int) -> Trip:
        """Pick one path out of the flood, by walking from the drop back to the start."""
        path = [home]
        pickup = None
        for tick, reach in reversed(list(enumerate(history, start))):
            before = self.came_from(path[-1], reach.loaded if pickup is None else reach.empty, tick)
            if before is None:  # no loaded robot could get here, so this is where it picked up
                before, pickup = path[-1], tick
            path.append(before)
        assert pickup is not None
        return Trip(shelf, start, path[::-1], pickup)

    def came_from(self, cell: Cell, cells: Cells, tick: int) -> Cell | None:
        """One of `cells` from which a robot could get to `cell` during a tick."""
        if contains(cells, cell):
            return cell
        for step, allowed in self.no_swap[tick].items():
            if contains(allowed, cell) and contains(cells, cell - step):
                return cell - step
        return None


class Fleet:
    """Every robot's current trip during one seed."""

    def __init__(self, homes: Iterable[Position]) -> None:
        self.timetable = Timetable(homes)
        self.trips: dict[int, Trip | None] = {}  # None once a robot has no time for another

    def action(self, observation: Observation, tick: int) -> Action:
        robot = observation.robot_id
        if robot not in self.trips:
            home, shelf = cell_of(observation.position), cell_of(observation.target_item_position)
            self.trips[robot] = trip = self.timetable.fastest_trip(home, shelf, tick)
            if trip is not None:
                self.timetable.book(trip)
        trip = self.trips[robot]
        if trip is None:
            return Action.WAIT
        if tick == trip.drop:
            del self.trips[robot]  # its next target shows on the next tick
        return trip.action(tick)


fleet: Fleet


def act(observation: Observation) -> Action:
    global fleet
    # Every robot is home when the timetable runs out, so a longer run can simply start another.
    tick = observation.tick % TICKS
    if tick == 0 and observation.robot_id == 0:  # one process plays every seed
        fleet = Fleet(homes=observation.all_robot_positions.values())
    return fleet.action(observation, tick)
