"""Runs inside the sandbox, beside the entry: turns one message a tick into 96 calls of `act`.

The adapter holds no secrets from the entry, and the referee checks everything that it returns.
"""

from collections.abc import Mapping
from operator import itemgetter
from types import MappingProxyType, ModuleType

from warehouse_api import Action, CellType, GridView, Observation, Position

SIZE = 52
MAX_CELLS = 5000
SEQUENCES = (list, tuple)
POSITIONS = [(x, y) for y in range(SIZE) for x in range(SIZE)]
CODES: dict[object, int] = {action: code for code, action in enumerate(Action)}
WAIT = Action.WAIT  # its code is 0
CELL_TYPES = {".": CellType.EMPTY, "#": CellType.SHELF, "B": CellType.BASE}


class World:
    grid: GridView = ()
    bases: list[Position] = []
    errors = 0  # calls of `act` that raised
    first_error = ""


# Has Observation's slots, and is cast to it once filled in. A frozen `__init__` is five times slower.
Draft = type("Draft", Observation.__bases__, {"__slots__": Observation.__slots__})


def create_layout(entry: ModuleType) -> object:
    layout = entry.create_layout()
    if not isinstance(layout, Mapping):
        return plain(layout, depth=0)
    return {key: plain(layout[key]) for key in ("schema_version", "shelves", "shelf_cells") if key in layout}


def plain(value: object, depth: int = 2) -> object:
    """Return lists and plain numbers unchanged, and anything else as text for the referee's error message."""
    if depth and isinstance(value, SEQUENCES):
        return [plain(item, depth - 1) for item in value[:MAX_CELLS]]
    if value is None or (type(value) in (int, bool, float) and abs(value) < 1e9):  # type: ignore[arg-type]
        return value
    return text if len(text := repr(value)) <= 60 else f"a {type(value).__name__}"


def begin(entry: ModuleType, rows: list[str], bases: list[list[int]]) -> None:
    World.grid = tuple(tuple(CELL_TYPES[mark] for mark in row) for row in rows)
    World.bases = [(x, y) for x, y in bases]


def act(entry: ModuleType, message: bytes) -> bytes:
    numbers = memoryview(message).cast("H").tolist()
    grid, bases, decide, code_of = World.grid, World.bases, entry.act, CODES.get
    count = len(bases)
    tick, places = numbers[0], itemgetter(*numbers[1 : 1 + 2 * count])(POSITIONS)
    positions, targets, carrying = places[:count], places[count:], numbers[1 + 2 * count :]
    everyone = MappingProxyType(dict(enumerate(positions)))
    actions = bytearray(count)
    for robot, position, base, target, carries in zip(
        range(count), positions, bases, targets, carrying, strict=True
    ):
        seen = Draft()
        seen.tick = tick
        seen.robot_id = robot
        seen.position = position
        seen.base_position = base
        seen.target_item_position = target
        seen.carrying_item = carries == 1
        seen.grid = grid
        seen.all_robot_positions = everyone
        seen.__class__ = Observation
        try:
            action = decide(seen)
            if action is not WAIT and isinstance(action, str):
                actions[robot] = code_of(action, 0)
        except Exception as error:
            record_error(error, tick, robot)
    return bytes(actions)


def errors(entry: ModuleType) -> tuple[int, str]:
    return World.errors, World.first_error.encode(errors="replace").decode()


def record_error(error: Exception, tick: int, robot: int) -> None:
    World.errors += 1
    if World.errors == 1:
        import traceback  # not at the top, where every run would wait for them
        from contextlib import suppress

        frames = error.__traceback__ and error.__traceback__.tb_next
        with suppress(Exception):  # the entry may have closed or replaced the stream
            own = [each for each in traceback.extract_tb(frames) if each.filename.endswith("entry.py")]
            where = f"Line {own[-1].lineno}: " if own else ""
            World.first_error = f"{where}{type(error).__name__}: {error}".removesuffix(": ")[:1000]
            print(f"At tick {tick} act() raised, so robot {robot} waits. Only this first one is shown.")
            traceback.print_exception(type(error), error, frames)
