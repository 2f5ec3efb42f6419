"""Coordinates for the site's small charts, as percentages of a chart's width and height."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

GRID_LINES = 4
MAX_TICKS = 4
TICK_SECONDS = (60, 120, 300, 600, 900, 1800, *(3600 * hours for hours in (1, 2, 3, 6, 12, 24)))
TICK_MARGIN = 7  # a time is left out if it would be this close to an edge
STEP_LABEL_HEIGHT = 16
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


def steps(records: Mapping[str, Any]) -> dict[str, Any]:
    """Lay out the record on a time axis, from the first result until now or the end of the phase."""
    listed, now = records["steps"], timezone.now()
    y, grid = _scale([each["score"] for each in listed])
    moments = [datetime.fromisoformat(each["at"]) for each in listed]
    until = min(now, datetime.fromisoformat(records["until"])) if records["until"] else now
    start = moments[0].replace(second=0, microsecond=0)
    # The last step gets some width even if it is new.
    span = max(until - start, (moments[-1] - start) * 1.1, timedelta(minutes=2))
    edges = [round(100 * ((moment - start) / span), 2) for moment in moments]
    laid_out = [
        {**each, "x": left, "width": round(right - left, 2), "y": y(each["score"])}
        for each, (left, right) in zip(listed, itertools.pairwise([*edges, 100]), strict=True)
    ]
    labels: list[dict[str, Any]] = []
    for step in reversed(laid_out):  # the later record wins if two labels would overlap
        if not labels or abs(step["y"] - labels[-1]["y"]) >= STEP_LABEL_HEIGHT:
            labels.append(step | {"right": round(100 - step["x"] - step["width"], 2)})
    local = timezone.localtime(start)
    axis = {"ticks": _ticks(local, span), "start": local}
    return {"grid": grid, "steps": laid_out, "labels": labels, **axis}


def _ticks(start: datetime, span: timedelta) -> list[dict[str, Any]]:
    """Return labels at round local times."""
    least = span / MAX_TICKS
    lengths = (timedelta(seconds=seconds) for seconds in TICK_SECONDS)
    step = next((each for each in lengths if each >= least), timedelta(days=least.days + 1))
    midnight = start.replace(hour=0, minute=0)
    first = midnight + (start - midnight) // step * step
    ticks = []
    for moment in (first + step * index for index in range(MAX_TICKS + 2)):
        x = round(100 * (moment.timestamp() - start.timestamp()) / span.total_seconds(), 2)
        is_new_day = (moment.hour, moment.minute) == (0, 0)
        if TICK_MARGIN <= x <= 100 - TICK_MARGIN:
            ticks.append({"x": x, "label": f"{moment.day} {moment:%b}" if is_new_day else f"{moment:%H:%M}"})
    return ticks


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
