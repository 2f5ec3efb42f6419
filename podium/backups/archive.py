"""Writing a backup, and reading one back."""

import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, DatabaseError

from competitions import blobs
from competitions.models import Competition, Submission, Worker
from podium import data
from podium.backups import copying

VERSION = b"podium-backup 1"  # the zip's comment
FILES = "files/"


def write(path: Path) -> str:
    """Write a backup atomically, and return a summary of its contents. Raises SetupError or OSError."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".podium-") as folder:
        database, temporary = Path(folder, data.DATABASE), Path(folder, "draft")
        copying.snapshot(database)
        # A file is stored before any row refers to it, and is never changed or removed.
        digests = set(blobs.digests())
        with copying.attached(database) as alias:
            summary, lost = _summary(alias, len(digests)), _referenced_digests(alias) - digests
        temporary.touch(mode=0o600)
        with temporary.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.comment = VERSION
                archive.write(database, data.DATABASE)
                archive.writestr(data.SECRET_KEY, settings.SECRET_KEY)
                for digest in sorted(digests):
                    if blobs.digest_of(content := blobs.read(digest)) == digest:
                        archive.writestr(FILES + digest, content)
                    else:
                        lost.add(digest)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    if lost:
        raise data.SetupError(f"{path} lacks {len(lost)} missing or damaged file(s), such as {min(lost)}.")
    return summary


def restore(path: Path) -> str:
    """Restore into a database with no competitions, and return a summary. Raises SetupError or OSError."""
    if Competition.objects.exists():
        raise data.SetupError("There are competitions here already. Use a new data folder or database.")
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(dir=data.folder()) as folder:
            if archive.comment != VERSION:
                is_newer = archive.comment.startswith(VERSION.split()[0])
                raise data.SetupError(f"{path} is {'from a later Podium' if is_newer else 'not a backup'}.")
            with archive.open(data.DATABASE) as packed, Path(folder, data.DATABASE).open("wb") as file:
                shutil.copyfileobj(packed, file)
            key = archive.read(data.SECRET_KEY).decode()
            with copying.attached(Path(folder, data.DATABASE)) as alias:
                names = [name for name in archive.namelist() if name.startswith(FILES)]
                for name in names:
                    if FILES + blobs.store(archive.read(name)) != name:
                        raise zipfile.BadZipFile(f"{name} has other content")
                Worker.objects.using(alias).delete()
                note = _restore_secret_key(key)
                copying.copy(alias, DEFAULT_DB_ALIAS)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, DatabaseError) as error:
        raise data.SetupError(f"{path} cannot be restored, and the database is unchanged: {error}.") from None
    return f"{_summary(DEFAULT_DB_ALIAS, len(names))}{note}"


def _restore_secret_key(key: str) -> str:
    if not data.is_scaled():
        (data.folder() / data.SECRET_KEY).write_text(key)
    elif key != settings.SECRET_KEY:
        return (
            f"\nSet PODIUM_SECRET_KEY to the file {data.SECRET_KEY} in the backup. With another key "
            "everybody is signed out, and teams' provider keys cannot be read."
        )
    return ""


def _referenced_digests(alias: str) -> set[str]:
    """Return the digests of the files that the database refers to."""
    lists = (
        model._base_manager.using(alias).values_list("digest", flat=True)
        for model in apps.get_models()
        if "digest" in {field.name for field in model._meta.fields if field.verbose_name == "SHA-256"}
    )
    return {digest for each in lists for digest in each}


def _summary(alias: str, files: int) -> str:
    competitions, submissions = (model.objects.using(alias).count() for model in (Competition, Submission))
    return f"Competitions: {competitions:,}. Submissions: {submissions:,}. Files: {files:,}."
