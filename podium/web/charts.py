"""Coordinates for the site's small charts, as percentages of a chart's width and height."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

GRID_LINES = 4
STANDING_RECORD_WIDTH = 24
LABEL_ROOM = 6  # a version's label is left out if it would be this close to the next one


def line(points: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Lay out a team's history as a line chart with evenly spaced points."""
    values: list[float] = [point["value"] for point in points]
    y, grid = _scale(values)
    xs = [round(100 * index / max(1, len(points) - 1), 2) for index in range(len(points))]
    changes = [i for i, point in enumerate(points) if not i or point["version"] != points[i - 1]["version"]]
    return {
        "path": " ".join(f"{x},{y(value)}" for x, value in zip(xs, values, strict=True)),
        "end": {"x": xs[-1], "y": y(values[-1])},
        "grid": grid,
        "versions": [
            {**points[i], "x": xs[i], "is_labelled": later is None or xs[later] - xs[i] >= LABEL_ROOM}
            for i, later in itertools.zip_longest(changes, changes[1:])
        ],
    }


def steps(records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Lay out the record over time. A step's width shows how long it stood, but the last width is fixed."""
    y, grid = _scale([each["score"] for each in records])
    moments = [datetime.fromisoformat(each["at"]) for each in records]
    span = moments[-1] - moments[0]
    width = 100 - STANDING_RECORD_WIDTH
    edges = [round(width * ((moment - moments[0]) / span), 2) if span else 0 for moment in moments]
    return {
        "grid": grid,
        "start": moments[0],
        "end": {"at": moments[-1], "x": edges[-1]},
        "steps": [
            {**each, "x": left, "width": round(right - left, 2), "y": y(each["score"])}
            for each, (left, right) in zip(records, itertools.pairwise([*edges, 100]), strict=True)
        ],
    }


def bar(row: Mapping[str, Any], table: Mapping[str, Any]) -> dict[str, float]:
    """Lay out a row's interval and value, on a scale that fits the intervals of all the rows shown."""
    low, high = table["interval"]
    start = min(each[low] for each in table["rows"])
    span = max(each[high] for each in table["rows"]) - start or 1
    keys = {"start": low, "value": table["columns"][0]["key"], "end": high}
    return {name: round(100 * (row[key] - start) / span, 2) for name, key in keys.items()}


def _scale(values: Sequence[float]) -> tuple[Callable[[float], float], list[dict[str, float]]]:
    """Return a function from a value to its distance from the top, and grid lines at round values."""
    step = _round_step((max(values) - min(values) or abs(values[0]) or 1) / GRID_LINES)
    first, last = math.ceil(min(values) / step) - 1, math.floor(max(values) / step) + 1

    def y(value: float) -> float:
        return round(100 * (last - value / step) / (last - first), 2)

    return y, [{"value": level * step, "y": y(level * step)} for level in range(first, last + 1)]


def _round_step(minimum: float) -> float:
    power = 10.0 ** math.floor(math.log10(minimum))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= minimum)
