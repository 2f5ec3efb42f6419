"""Looks for each kiln's rate on a line with its name."""

import sys
from pathlib import Path

DUE = {"North": 5 / 84, "South": 11 / 66, "East": 1 / 25}

lines = Path("artifacts/report.md").read_text(errors="replace").splitlines()
missing = []
for kiln, rate in DUE.items():
    is_there = any(kiln in line and f"{100 * rate:.1f}" in line for line in lines)
    print(f"{kiln}, {100 * rate:.1f}%: {'found' if is_there else 'MISSING'}")
    missing.append(not is_there)
sys.exit(any(missing))
