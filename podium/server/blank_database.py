"""Keeps a migrated, empty database in this machine's cache, so that a rehearsal starts in seconds."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from importlib import resources
from pathlib import Path

from challenges.files.cache import cached_folder, digest_of
from competitions.plugins.extension_apps import extension_apps
from podium.data import DATABASE


def copy_to(folder: Path) -> None:
    """Put the database into a new data folder. If that fails, the server migrates as usual."""
    apps = ("competitions", "leaderboards", *extension_apps().values())
    sources = (
        path for app in apps for path in sorted(Path(str(resources.files(app))).glob("migrations/*.py"))
    )
    key = digest_of(sys.prefix, apps, [path.read_bytes() for path in sources])
    with suppress(OSError, subprocess.CalledProcessError):
        shutil.copy(cached_folder("databases", key, _migrate) / DATABASE, folder)


def _migrate(folder: Path) -> None:
    command = [sys.executable, "-P", "-c", "from podium import data; data.prepare(None)"]
    subprocess.run(command, env=os.environ | {"PODIUM_DATA": str(folder)}, check=True, capture_output=True)
