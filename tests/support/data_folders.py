"""Data folders whose database is migrated already."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from podium import data
from tests.support.commands import podium
from tests.support.packages import ROOT


@cache
def migrated():
    """An empty SQLite database. Migrating takes seconds, so it is kept until a migration changes."""
    sources = [ROOT / "requirements.lock", ROOT / "podium/settings.py"]
    sources += sorted(path for path in ROOT.glob("[!.]*/**/migrations/*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    path = ROOT / ".pytest_cache/databases" / f"{digest}.sqlite3"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                done = podium("manage", "migrate", env=os.environ | {"PODIUM_DATA": folder})
                assert done.returncode == 0, done.stderr
                Path(folder, data.DATABASE).rename(path)
    return path


def data_folder(path):
    """Makes a data folder with an empty database, so that the first command need not migrate."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    shutil.copy(migrated(), path / data.DATABASE)
    return path
