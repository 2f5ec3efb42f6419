"""Scores predictions with the organizer's own script, in a sandbox that has none of the entry's files."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from challenges.contracts.challenge import Steps
from challenges.contracts.faults import ScoringFailed
from challenges.contracts.requests import Executed, Job
from challenges.predictions.answers import Answers
from sandboxing.contract import Limits

RUNNER = Path(__file__).with_name("script_runner.py")


def scores(
    script: bytes, answers: Answers, predicted: Any, part: int, resamples: int, limits: Limits
) -> Steps[list[float | None]]:
    """Return the score on the part, and then on each resample. Raises ScoringFailed."""
    rows, units = np.flatnonzero(answers.parts == part), defaultdict(list)
    for index, row in enumerate(rows if resamples else ()):
        units[row if answers.groups is None else answers.groups[row]].append(index)
    truth = answers.truth[rows].tolist()
    given = {
        "answers": [answers.labels[each] for each in truth] if answers.labels else truth,
        "predictions": predicted[rows].tolist(),
        "units": list(units.values()),
        "resamples": resamples,
        "seed": answers.task.seed,
    }
    files = {"given.json": json.dumps(given).encode(), "runner.py": RUNNER.read_bytes(), "score.py": script}
    done: Executed = yield Job(command="python3 runner.py score.py", files=files, datasets={}, limits=limits)
    if done.limit or done.code or "scores.json" not in done.outputs:
        cause = f"passed {limits.describe(done.limit)}" if done.limit else "crashed"
        raise ScoringFailed(f"The scoring script {cause} on these predictions.", done.log[-2000:])
    found = [
        each if each is not None and math.isfinite(each) else None
        for each in json.loads(done.outputs["scores.json"])
    ]
    if found[0] is None:
        raise ScoringFailed("The scoring script gave a score that is not a finite number.")
    return found
