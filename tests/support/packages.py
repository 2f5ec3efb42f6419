"""Installing plugins for a test."""

import importlib
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from competitions.plugins.registry import CHALLENGES, KINDS, PRESETS, SCHEDULES, SCORINGS
from sandboxing.backends import SANDBOXES

ROOT = Path(__file__).parents[2]
EXAMPLES = ("guess", "papersseum", "prediction")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check", "--quiet")


def pip(*arguments, python=sys.executable):
    done = subprocess.run(
        [python, "-m", "pip", *map(str, arguments), *OFFLINE], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def written(folder, name, points, source="", requires=""):
    """A package as pip leaves it. `points` is the text of its entry_points.txt."""
    (info := folder / f"{name}-1.0.dist-info").mkdir(parents=True)
    needs = f"Requires-Dist: {requires}\n" if requires else ""
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}")
    (info / "entry_points.txt").write_text(points)
    (folder / f"{name}.py").write_text(source)
    return folder


def example(folder, name):
    """Installs an example in a fraction of pip's time. tests/examples/test_packages.py does use pip."""
    project = tomllib.loads((ROOT / "examples" / name / "pyproject.toml").read_text())["project"]
    points = "".join(
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in named.items())
        for group, named in project["entry-points"].items()
    )
    shutil.copytree(ROOT / "examples" / name / f"podium_{name}", folder / f"podium_{name}")
    return written(folder, f"example_{name}", points)


def restart(monkeypatch, *folders):
    """This process looks for plugins anew, in these folders too, until the test ends."""
    for folder in folders:
        monkeypatch.syspath_prepend(folder)
    importlib.invalidate_caches()
    for group in (CHALLENGES, KINDS, SCORINGS, SCHEDULES, PRESETS, SANDBOXES):
        group.names()
        monkeypatch.delitem(vars(group), "_points")
        for cache in {"_loaded", "_faults"} & vars(group).keys():
            monkeypatch.setattr(group, cache, {})
