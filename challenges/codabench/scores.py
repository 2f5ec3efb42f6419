"""Reads what a scoring program wrote, and computes the board's columns."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from challenges.codabench.settings import BoardColumn
from challenges.contracts.faults import ScoringFailed
from challenges.files.documents import DocumentError, read_yaml, text_of
from sandboxing.files import Files

COMPUTATIONS: Mapping[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "avg": fmean,
    "min": min,
    "max": max,
}
LARGEST = 1e200


def read_scores(outputs: Files, columns: Sequence[BoardColumn]) -> dict[str, float]:
    """Return the written scores of these columns. Raises ScoringFailed, whose verdict quotes no output."""
    if (name := next((each for each in ("scores.json", "scores.txt") if each in outputs), None)) is None:
        raise ScoringFailed("The scoring program wrote no scores.json and no scores.txt.")
    try:
        is_json = name.endswith(".json")
        written = json.loads(text_of(name, outputs[name])) if is_json else read_yaml(name, outputs[name])
    except (DocumentError, ValueError, RecursionError):
        written = None
    if not isinstance(written, dict):
        raise ScoringFailed(f"The scoring program wrote a {name} that does not have keys with scores.")
    return {
        each.key: _finite(each.key, written[each.key])
        for each in columns
        if each.key in written and not each.computation
    }


def combined(by_task: Sequence[Mapping[str, float]], columns: Sequence[BoardColumn]) -> dict[str, float]:
    """Return each column's mean over the tasks that have it. Raises ScoringFailed if the first is missing."""
    values = {
        each.key: fmean(found)
        for each in columns
        if (found := [task[each.key] for task in by_task if each.key in task])
    }
    for _ in columns:  # a column can be computed from a later one that is computed too
        for each in (each for each in columns if each.computation):
            if sources := [values[key] for key in each.of if key in values]:
                values[each.key] = _finite(each.key, COMPUTATIONS[each.computation](sources))
    if columns[0].key not in values:
        raise ScoringFailed(
            f"The scoring program wrote no score for {' or '.join(columns[0].of) or columns[0].key}."
        )
    return values


def _finite(key: str, value: object) -> float:
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) <= LARGEST:
        raise ScoringFailed(f"The scoring program's score for {key} is not a finite number.")
    return number
