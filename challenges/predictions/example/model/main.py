"""Predicts each wine's cultivar by the nearest class mean. Usage: main.py TEST_FOLDER OUTPUT_FILE"""

import csv
import json
import sys
from pathlib import Path

weights = json.loads(Path(__file__).with_name("weights.json").read_text())


def distance(row: dict[str, str], label: str) -> float:
    means = weights["means"][label]
    return float(sum(((float(row[name]) - means[name]) / weights["scales"][name]) ** 2 for name in means))


with Path(sys.argv[1], "test.csv").open() as given, Path(sys.argv[2]).open("w") as output:
    print("id,target", file=output)
    for wine in csv.DictReader(given):
        nearest = min((distance(wine, label), label) for label in weights["means"])[1]
        print(wine["id"], nearest, sep=",", file=output)
