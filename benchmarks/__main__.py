import importlib
import os
import platform
import sys

NAMES = ("warehouse", "sandbox")


def main(chosen: list[str]) -> int:
    if unknown := set(chosen) - set(NAMES):
        print(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(NAMES)}.", file=sys.stderr)
        return 2
    print(f"{platform.machine()}, {os.cpu_count()} CPUs, Python {platform.python_version()}")
    missed = 0
    for name in chosen or NAMES:
        print(f"\n{name}")
        for figure in importlib.import_module(f"benchmarks.{name}").figures():
            print(f"  {figure}", flush=True)
            missed += figure.is_missed
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
