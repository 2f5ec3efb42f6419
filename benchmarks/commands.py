"""How quickly the command line answers."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.figure import Figure, interleaved

PODIUM = Path(sys.executable).with_name("podium")
ROUNDS = 21
COMMANDS = {
    "a bare interpreter": ([sys.executable, "-c", ""], None),
    "podium --help": ([str(PODIUM), "--help"], 0.3),
    "podium submit --help": ([str(PODIUM), "submit", "--help"], 0.3),
}


def figures() -> Iterator[Figure]:
    runs = (partial(subprocess.run, words, check=True, capture_output=True) for words, _ in COMMANDS.values())
    for (label, (_, target)), times in zip(COMMANDS.items(), interleaved(ROUNDS, *runs), strict=True):
        yield Figure(label, median(times), "s", at_most=target)
