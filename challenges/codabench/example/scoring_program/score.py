"""Scores the share of numbers that are right."""

import json
import sys
from pathlib import Path

guessed, answers = (Path(sys.argv[1], part, "numbers.txt").read_text().split() for part in ("res", "ref"))
share = sum(guess == answer for guess, answer in zip(guessed, answers, strict=False)) / len(answers)
Path(sys.argv[2], "scores.json").write_text(json.dumps({"score": share}))
