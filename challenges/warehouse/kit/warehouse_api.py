"""What a warehouse entry imports. Positions are `(x, y)`, with x to the right and y down."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

__all__ = ["ActFunction", "Action", "CellType", "GridView", "Observation", "Position"]


class Action(StrEnum):
    WAIT = "wait"
    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"
    PICKUP = "pickup"
    DROP = "drop"


class CellType(StrEnum):
    EMPTY = "empty"
    SHELF = "shelf"
    BASE = "base"


Position = tuple[int, int]
GridView = tuple[tuple[CellType, ...], ...]


class _Slotted:
    """Slots make observations quick to build and to read. This keeps `vars(observation)` working."""

    __slots__ = ()

    @property
    def __dict__(self) -> dict[str, object]:  # type: ignore[override]
        return {name: getattr(self, name) for name in Observation.__slots__}


@dataclass(frozen=True, slots=True)
class Observation(_Slotted):
    """What one robot sees at the start of a tick. It never changes afterwards, so it may be kept."""

    tick: int
    robot_id: int
    position: Position
    base_position: Position  # on the border; the robot drops on the floor cell beside it
    target_item_position: Position  # a shelf; unchanged while the robot carries
    carrying_item: bool
    grid: GridView  # read it as grid[y][x]
    all_robot_positions: Mapping[int, Position]


ActFunction = Callable[[Observation], Action]
