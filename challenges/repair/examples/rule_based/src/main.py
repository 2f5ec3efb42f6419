"""Protocol 0.1: edit the worktree, and say whether that is a fix."""

import json
import os
import re
from pathlib import Path

import buildlog

MATHEMATICS = {"sqrt", "pow", "floor", "ceil", "log", "exp", "sin", "cos", "hypot"}
RENAMED = {
    "Mapping": (r"from collections import Mapping", "from collections.abc import Mapping"),
    "gcd": (r"from fractions import gcd", "from math import gcd"),
    "encodestring": (r"\bencodestring\b", "encodebytes"),
}

workspace = Path(os.environ["BB_WORKSPACE"])
case = workspace / "work/repo/input"
changed: list[str] = []


def edit(files: str, pattern: str, replacement: str) -> None:
    for path in case.glob(files):
        before = path.read_text()
        if (after := re.sub(pattern, replacement, before)) != before:
            path.write_text(after)
            changed.append(str(path.relative_to(case.parent)))


for kind, subject in buildlog.errors((workspace / "input/initial-build.log").read_text()):
    print(f"Found: {kind} {subject}")
    if kind == "unknown_flag":
        for recipe in ("source/Makefile", "spec/build.sh"):
            edit(recipe, f" {re.escape(subject)}", "")
    elif kind == "missing_header":
        edit("source/*.c", r"(?m)\A((?:.*\n)*?)(?=#include)", rf"\1#include <{subject}>\n")
    elif kind == "missing_symbol" and subject in MATHEMATICS:
        edit("source/Makefile", r"\A", "LDLIBS += -lm\n")
    elif kind == "missing_name" and subject in RENAMED:
        edit("source/*/*.py", *RENAMED[subject])
    elif kind == "stale_patch":
        edit("patches/series", f"{re.escape(subject)}\n", "")
    elif kind == "unsigned_char":
        edit("source/Makefile", r"CFLAGS =", "CFLAGS = -fsigned-char")

result = {"schema_version": "0.1", "status": "completed" if changed else "no_fix", "modified_paths": changed}
(workspace / "output/agent-result.json").write_text(json.dumps(result))
