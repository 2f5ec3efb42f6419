"""The settings of a territory match. This module needs no numba, so the web process may import it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Move = Literal["straight", "left", "right"]
TURNS = {"straight": 0, "left": -1, "right": 1}  # in quarters, clockwise
MARKS = "ABCDEFGH"  # by seat
HOME_RADIUS = 2

Seats = Annotated[int, Field(ge=2, le=len(MARKS))]
Size = Annotated[int, Field(ge=41, le=151)]
Ticks = Annotated[int, Field(ge=1, le=5000)]


class Terms(BaseModel, frozen=True):
    seed: str
    seats: Seats
    size: Size
    ticks: Ticks
    respawn_ticks: Ticks
