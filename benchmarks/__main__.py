import importlib
import os
import platform
import subprocess
import sys

from benchmarks.figure import report
from benchmarks.services import Missing

NAMES = (
    "warehouse",
    "sandbox",
    "ladder",
    "environments",
    "lineage",
    "windows",
    "cases",
    "programs",
    "predictions",
    "commands",
    "memory",
    "papersseum",
    "chaos",
    "large",
    "load",
)


def main(chosen: list[str]) -> int:
    if unknown := set(chosen) - set(NAMES):
        print(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(NAMES)}.", file=sys.stderr)
        return 2
    if len(chosen) != 1:  # each in a process of its own, since Django starts once, on one data folder
        return max([subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in chosen or NAMES])
    [name] = chosen
    print(f"{name}: {platform.machine()}, {os.cpu_count()} CPUs, Python {platform.python_version()}")
    os.environ.pop("DATABASE_URL", None)  # never a real event's
    try:
        return report(importlib.import_module(f"benchmarks.{name}").figures())
    except Missing as missing:
        print(f"  {missing}", file=sys.stderr)
        return 2


sys.exit(main(sys.argv[1:]))
