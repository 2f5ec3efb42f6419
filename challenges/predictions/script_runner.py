"""Runs in a sandbox: calls the organizer's scoring script on all rows, and then on each resample."""

import json
import os
import random
import runpy
import sys
from pathlib import Path


def main() -> None:
    given = json.loads(Path("given.json").read_bytes())
    score, answers, predictions = runpy.run_path(sys.argv[1])["score"], given["answers"], given["predictions"]
    scores: list[float | None] = [float(score(list(answers), list(predictions)))]
    draw = random.Random(given["seed"])
    for _ in range(given["resamples"]):
        rows = [row for unit in draw.choices(given["units"], k=len(given["units"])) for row in unit]
        try:
            scores.append(float(score([answers[row] for row in rows], [predictions[row] for row in rows])))
        except (ArithmeticError, ValueError):  # a resample may lack a label
            scores.append(None)
    Path(os.environ["APP"], "output", "scores.json").write_text(json.dumps(scores))


if __name__ == "__main__":
    main()
