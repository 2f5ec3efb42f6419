"""Writes the package's made-up cases, and its example entries. Real cases have the same layout."""

import csv
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

PACKAGE = Path(__file__).with_name("podium_prediction")
FEATURES = ("degrees", "rain_mm", "is_weekend")
SPLITS = {"development/known": 20, "validation/public": 40, "test/private": 60}
TRAINING_DAYS = 150


def day(dice: random.Random) -> tuple[float, ...]:
    degrees, rain, is_weekend = dice.randint(0, 34), max(0, dice.randint(-15, 15)), int(dice.random() < 2 / 7)
    hires = 400 - 0.6 * (degrees - 23) ** 2 - 7 * rain + 80 * is_weekend + dice.gauss(0, 20)
    return degrees, rain, is_weekend, max(0, round(hires))


def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    (path := PACKAGE / name).parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main() -> None:
    dice = random.Random(1)
    training = {id: day(dice) for id in range(1, TRAINING_DAYS + 1)}
    asked = {TRAINING_DAYS + 1 + index: day(dice) for index in range(sum(SPLITS.values()))}
    write("cases/shared/train.csv", ("id", *FEATURES, "label"), ((id, *row) for id, row in training.items()))
    write("cases/shared/test.csv", ("id", *FEATURES), ((id, *row[:-1]) for id, row in asked.items()))
    ids = dice.sample(list(asked), len(asked))
    for case, count in SPLITS.items():
        own = sorted(ids.pop() for _ in range(count))
        write(f"cases/{case}/hidden/labels.csv", ("id", "label"), ((id, asked[id][-1]) for id in own))

    hires = [row[-1] for row in training.values()]
    weights = np.linalg.lstsq([(1, *row[:-1]) for row in training.values()], hires)[0]
    guesses = {"mean": np.array([np.mean(hires), 0, 0, 0]), "linear": weights}
    for name, each in guesses.items():
        rows = ((id, f"{each @ (1, *row[:-1]):.2f}") for id, row in asked.items())
        write(f"examples/{name}.csv", ("id", "prediction"), rows)


if __name__ == "__main__":
    main()
