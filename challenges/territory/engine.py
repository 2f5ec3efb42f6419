"""The rules of territory. Every step treats all bots alike, so that no seat has an edge."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from challenges.territory.kernel import enclosed
from challenges.territory.terms import HOME_RADIUS, MARKS, TURNS, Terms

FREE, WALL = b".#"
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))  # clockwise from up, as (dx, dy)
START_CIRCLE = 0.6  # of the arena's radius
RESPAWN_MARGIN = 3  # cells between a new home and the wall
SAFE_DISTANCE = 12  # more distance than this from rivals does not improve a new home


@dataclass
class Bot:
    mark: int
    x: int = 0
    y: int = 0
    heading: int = 0
    respawn_in: int = 0  # ticks; 0 while it lives
    trail: int = 0
    land: int = 0
    land_by_tick: int = 0  # the sum of `land` over all ticks
    deaths: int = 0

    @property
    def is_alive(self) -> bool:
        return not self.respawn_in


class Ground:
    """The state of a match: land and trails as grids of characters, by [y, x]. Edge cells are always wall."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.tick = 0
        self.bots = [Bot(mark) for mark in MARKS[: terms.seats].encode()]
        self.spawns: list[list[int]] = []  # of the last tick: seat, x, y, heading
        self._centre = (terms.size - 1) / 2
        self._ys, self._xs = np.indices((terms.size, terms.size))
        is_open = np.hypot(self._xs - self._centre, self._ys - self._centre) < self._centre - 0.5
        self.cells = int(is_open.sum())
        self.land: NDArray[np.uint8] = np.where(is_open, FREE, WALL).astype(np.uint8)
        self.trails = np.full_like(self.land, FREE)
        self._fits_a_home = _count_nearby(~is_open, HOME_RADIUS + RESPAWN_MARGIN) == 0

        rng = random.Random(terms.seed)  # only `random()` gives the same values in every Python
        self._order = sorted(range(terms.seats), key=lambda _: rng.random())
        self._tiebreak = np.array([rng.random() for _ in range(terms.size**2)]).reshape(self.land.shape)
        rotation, radius = rng.random(), self._centre * START_CIRCLE
        for place, seat in enumerate(self._order):
            angle = math.tau * (rotation + place / terms.seats)
            x, y = (round(self._centre + radius * side(angle)) for side in (math.cos, math.sin))
            self._spawn(seat, x, y)
        self._count_land()

    def step(self, moves: Sequence[str]) -> None:
        """Play a tick. The move of a bot that is waiting to respawn has no effect."""
        self.tick += 1
        self.spawns = []
        waiting = [seat for seat in self._order if not self.bots[seat].is_alive]
        for bot, move in zip(self.bots, moves, strict=True):
            if bot.is_alive:
                bot.heading = (bot.heading + TURNS[move]) % 4
                bot.x, bot.y = bot.x + HEADINGS[bot.heading][0], bot.y + HEADINGS[bot.heading][1]
        for bot in self._crashed():
            self._kill(bot)
        self._extend_and_capture()
        for seat in waiting:
            self.bots[seat].respawn_in -= 1
            if self.bots[seat].is_alive:
                self._spawn(seat, *self._best_home())
        self._count_land()
        for bot in self.bots:
            bot.land_by_tick += bot.land

    def view(self) -> dict[str, Any]:
        """Return the observation that every bot gets for this tick."""
        return {
            "tick": self.tick,
            "land": _rows(self.land),
            "trails": _rows(self.trails),
            "bots": {
                chr(bot.mark): {
                    "position": (bot.x, bot.y),
                    "heading": HEADINGS[bot.heading],
                    "land": bot.land,
                    "trail": bot.trail,
                }
                for bot in self._living()
            },
        }

    def metrics(self) -> list[dict[str, float]]:
        return [
            {
                "coverage": 100 * bot.land / self.cells,
                "mean_coverage": 100 * bot.land_by_tick / (self.cells * max(1, self.tick)),
                "deaths": bot.deaths,
            }
            for bot in self.bots
        ]

    def _living(self) -> list[Bot]:
        return [bot for bot in self.bots if bot.is_alive]

    def _crashed(self) -> list[Bot]:
        living = self._living()
        heads = Counter((bot.x, bot.y) for bot in living)
        cut = {int(self.trails[bot.y, bot.x]) for bot in living}
        return [
            bot
            for bot in living
            if bot.mark in cut
            or self.land[bot.y, bot.x] == WALL
            or (heads[bot.x, bot.y] > 1 and self.land[bot.y, bot.x] != bot.mark)
        ]

    def _extend_and_capture(self) -> None:
        claims = []
        for bot in self._living():
            if self.land[bot.y, bot.x] != bot.mark:
                self.trails[bot.y, bot.x] = bot.mark
                bot.trail += 1
            elif bot.trail:
                own, trail = self.land == bot.mark, self.trails == bot.mark
                claims.append((bot, enclosed(own | trail) & ~own))
                self.trails[trail], bot.trail = FREE, 0
        claimants = sum(claim.astype(np.uint8) for _, claim in claims)
        for bot, claim in claims:
            self.land[claim & (claimants == 1)] = bot.mark

    def _count_land(self) -> None:
        owned = np.bincount(self.land.ravel(), minlength=128)
        for bot in self._living():
            bot.land = int(owned[bot.mark])
            if not bot.land:
                self._kill(bot)

    def _kill(self, bot: Bot) -> None:
        self.land[self.land == bot.mark] = FREE
        self.trails[self.trails == bot.mark] = FREE
        bot.land = bot.trail = 0
        bot.deaths += 1
        bot.respawn_in = self.terms.respawn_ticks

    def _best_home(self) -> tuple[int, int]:
        """Choose a home: fewest taken cells first, then furthest from rivals, then at random."""
        taken = _count_nearby((self.land != FREE) | (self.trails != FREE), HOME_RADIUS + 1)
        distance = np.full(self.land.shape, SAFE_DISTANCE)
        for bot in self._living():
            if bot.land:
                distance = np.minimum(distance, abs(self._xs - bot.x) + abs(self._ys - bot.y))
        cost = np.where(self._fits_a_home, taken * (SAFE_DISTANCE + 1) - distance + self._tiebreak, np.inf)
        y, x = divmod(int(cost.argmin()), self.terms.size)
        return x, y

    def _spawn(self, seat: int, x: int, y: int) -> None:
        bot = self.bots[seat]
        towards_centre = [dx * (self._centre - x) + dy * (self._centre - y) for dx, dy in HEADINGS]
        bot.x, bot.y, bot.heading = x, y, towards_centre.index(max(towards_centre))
        home = self.land[y - HOME_RADIUS : y + HOME_RADIUS + 1, x - HOME_RADIUS : x + HOME_RADIUS + 1]
        home[:], bot.land = bot.mark, home.size
        self.spawns.append([seat, x, y, bot.heading])


def _count_nearby(cells: NDArray[np.bool_], radius: int) -> NDArray[np.int64]:
    """For each cell, count the true cells in the square around it. Cells beyond the grid count as true."""
    windows = sliding_window_view(np.pad(cells, radius, constant_values=True), (2 * radius + 1,) * 2)
    return np.asarray(windows.sum(axis=(2, 3)))


def _rows(grid: NDArray[np.uint8]) -> list[str]:
    text, width = grid.tobytes().decode(), grid.shape[1]
    return [text[start : start + width] for start in range(0, len(text), width)]
