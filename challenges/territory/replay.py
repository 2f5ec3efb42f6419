"""Replays: gzipped JSON lines.

    {"format": "podium-territory-replay", "version": 1, "seed": ..., "seats": ..., "spawns": [...], ...}
    {"moves": "SLRSS"}          a line for each tick, with a letter for each seat
    {"result": [{"coverage": ..., "mean_coverage": ..., "deaths": ...}, ...]}

A line on which bots appear has `spawns`, each `[seat, x, y, heading]`. They follow from the seed, and are
written out so that the page's viewer need not repeat that part of the rules.
"""

import gzip
import io
import json
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from challenges.contracts.challenge import Replayed
from challenges.contracts.faults import ReplayError
from challenges.files.documents import decode_text
from challenges.territory.engine import Ground
from challenges.territory.picture import picture
from challenges.territory.terms import TURNS, Terms
from scoring.plugin import explain
from scoring.values import Outcome

M = TypeVar("M", bound=BaseModel)

FORMAT = "podium-territory-replay"
VERSION = 1
MAX_BYTES = 2 << 20  # unpacked; the longest match that the settings allow is a quarter of it
MOVES = {move[0].upper(): move for move in TURNS}


class Recording:
    """A match that writes its own replay."""

    def __init__(self, terms: Terms) -> None:
        self.ground = Ground(terms)
        self.lines: list[dict[str, Any]] = []
        self._write({"format": FORMAT, "version": VERSION, **terms.model_dump()})

    def step(self, moves: Sequence[str]) -> None:
        self.ground.step(moves)
        self._write({"moves": "".join(move[0].upper() for move in moves)})

    def pack(self) -> bytes:
        lines = [*self.lines, {"result": self.ground.metrics()}]
        text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        return gzip.compress(text.encode(), mtime=0)

    def _write(self, line: dict[str, Any]) -> None:
        self.lines.append(line | {"spawns": self.ground.spawns} if self.ground.spawns else line)


class _Head(Terms, frozen=True):
    format: Literal["podium-territory-replay"]
    version: Literal[1]


class _Tick(BaseModel):
    moves: str


class _End(BaseModel):
    result: list[dict[str, int | float]]


def play_again(content: bytes) -> Replayed:
    """Recompute a replay from its moves. Raises ReplayError, with the line number, if the file is invalid."""
    lines = _lines(content)
    head = _parsed(_Head, lines, 0)
    terms = Terms(**head.model_dump())
    if len(lines) != terms.ticks + 2:
        raise ReplayError(f"A replay of {terms.ticks} ticks has {terms.ticks + 2} lines, not {len(lines)}.")
    ticks = [_moves(lines, index, terms.seats) for index in range(1, terms.ticks + 1)]
    recorded = Outcome(*_parsed(_End, lines, terms.ticks + 1).result)
    again = Recording(terms)
    for moves in ticks:
        again.step(moves)
    for number, (line, expected) in enumerate(zip(lines, again.lines, strict=False), 1):
        if json.loads(line).get("spawns") != expected.get("spawns"):
            raise ReplayError(f"Line {number}: its spawns do not follow from the seed and the moves.")
    return Replayed(recorded, Outcome(*again.ground.metrics()), _frames(terms, ticks))


def _frames(terms: Terms, ticks: list[list[str]]) -> Iterator[str]:
    ground = Ground(terms)
    for moves in ticks:
        ground.step(moves)
        yield picture(ground)


def _lines(content: bytes) -> list[str]:
    """Return the file's lines. A browser may have unzipped the file, and an editor may have re-encoded it."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        text = decode_text(content[:MAX_BYTES], errors="replace")
    except (OSError, EOFError, zlib.error) as error:
        raise ReplayError(f"The file is damaged: {error}.") from None
    if len(content) > MAX_BYTES:
        raise ReplayError("The file holds more than 2 MiB, which no replay does.")
    return text.strip().split("\n")


def _parsed(model: type[M], lines: list[str], index: int) -> M:
    try:
        return model.model_validate_json(lines[index], strict=True)
    except ValidationError as error:
        what = f"that of a {FORMAT} of version {VERSION}"
        raise ReplayError(f"Line {index + 1} is not {what}. {explain(error)[:200]}") from None


def _moves(lines: list[str], index: int, seats: int) -> list[str]:
    letters = _parsed(_Tick, lines, index).moves
    if len(letters) != seats or set(letters) - MOVES.keys():
        raise ReplayError(f"Line {index + 1}: the moves must be {seats} of the letters S, L and R.")
    return [MOVES[letter] for letter in letters]
