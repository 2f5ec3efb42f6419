"""Protocol 1: read case.zip, and write result.zip."""

import difflib
import json
import os
import re
import zipfile
from pathlib import Path

workspace = Path(os.environ["PODIUM_WORKSPACE"])
diff = ""
with zipfile.ZipFile(workspace / "input/case.zip") as case:
    case_id = json.loads(case.read("manifest.json"))["case_id"]
    for name in {"source/Makefile", "spec/build.sh"}.intersection(case.namelist()):
        before = case.read(name).decode()
        after = re.sub(r" -m(sse|avx|fpmath|64)[\w.=]*", "", before)
        lines = (text.splitlines(keepends=True) for text in (before, after))
        diff += "".join(difflib.unified_diff(next(lines), next(lines), f"a/{name}", f"b/{name}"))

with zipfile.ZipFile(workspace / "output/result.zip", "w") as result:
    status = "repaired" if diff else "no_repair"
    result.writestr(
        "result.json", json.dumps({"case_id": case_id, "status": status, "patch_path": "repair.diff"})
    )
    result.writestr("repair.diff", diff)
