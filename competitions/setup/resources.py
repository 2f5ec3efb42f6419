"""Stores a problem's datasets, runtime and package. Storing is slow, so do it before any transaction."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from challenges.files.archive import LARGE_ARCHIVE, ArchiveError, pack
from challenges.files.folders import EXACT, as_folder, list_files
from challenges.resources import datasets
from challenges.resources.provision import DatasetAudience
from competitions import blobs
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Dataset, Problem
from competitions.plugins.registry import CHALLENGES
from competitions.setup.competition_file import DatasetDefinition, Definition, ProblemDefinition
from sandboxing.files import read_file, walk
from scoring.plugin import SettingsError

NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,49}")
IMAGE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_./:@-]{0,254}")
ARCHIVE_SUFFIXES = (".zip", ".kpp")


@dataclass(frozen=True)
class Prepared:
    """What a problem gets from its files. The datasets' files are stored, and their rows are not yet."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    datasets: list[Dataset] = field(default_factory=list)
    requirements: str = ""


def store_dataset(
    name: str, audience: str, source: Path | bytes | Mapping[str, Path | bytes], filename: str
) -> Dataset:
    """Store a folder, a zip, one file or listed files, and return its unsaved row. Raises SettingsError."""
    with _naming(filename):
        if isinstance(source, Mapping):
            return _store(name, audience, source)
        if not filename.lower().endswith(ARCHIVE_SUFFIXES) and not (
            isinstance(source, Path) and source.is_dir()
        ):
            return _store(name, audience, {Path(filename).name: source})
        with as_folder(source) as folder:
            return _store(name, audience, list_files(folder))


def store_package(challenge: str, source: Path | bytes, filename: str) -> Prepared:
    """Check and store a package of the challenge, from a folder or a zip. Raises SettingsError."""
    with _naming(filename), as_folder(source) as folder:
        imported = CHALLENGES.load(challenge).from_package(folder)
        stored = [_store(name, DatasetAudience.HIDDEN, files) for name, files in imported.datasets.items()]
    return Prepared(imported.settings, stored)


def checked_runtime(requirements: str, image: str) -> str:
    """Return the requirements as exact pins. This asks the package index. Raises SettingsError."""
    from challenges.resources.requirements import pinned  # most problems have none

    if image and requirements.strip():
        raise SettingsError("A runtime is either requirements or an image. Give only one.")
    if image and not IMAGE.fullmatch(image):
        raise SettingsError(f"{image[:80]!r} is not the name of an image, such as python:3.12.")
    return pinned(requirements)


def prepare(definition: Definition) -> dict[str, Prepared]:
    """Store the files that the definition's problems name. Raises SettingsError."""
    return {each.slug: _prepare(definition, each) for each in definition.problems}


def attach(problem: Problem, stored: Iterable[Dataset]) -> None:
    """Give the problem these datasets, in place of any with the same names."""
    for each in stored:
        values = {name: getattr(each, name) for name in ("audience", "digest", "size", "files")}
        problem.datasets.update_or_create(name=each.name, defaults=values)


def export_files(competition: Competition, definition: Definition) -> dict[str, Callable[[], bytes]]:
    """Name each dataset in the definition, and return the functions that make their zips."""
    files: dict[str, Callable[[], bytes]] = {}
    for index, problem in enumerate(competition.problems.prefetch_related("datasets")):
        named = []
        for each in problem.datasets.all():
            path = f"datasets/{problem.slug}/{each.name}.zip"
            named.append(DatasetDefinition(name=each.name, path=path, audience=each.audience))
            files[path] = partial(_zipped, each)
        if named:
            definition.problems[index] = definition.problems[index].model_copy(update={"datasets": named})
    return files


def _prepare(definition: Definition, problem: ProblemDefinition) -> Prepared:
    has_runtime = problem.requirements or problem.image
    pins = checked_runtime(problem.requirements or "", problem.image or "") if has_runtime else ""
    package = Prepared()
    if problem.package:
        package = store_package(problem.plugin, definition.attachment(problem.package), problem.package)
    stored = [
        store_dataset(each.name, each.audience, definition.dataset_source(each.path), each.path)
        for each in problem.datasets
    ]
    return Prepared(package.settings, [*package.datasets, *stored], pins)


def _store(name: str, audience: str, files: Mapping[str, Path | bytes]) -> Dataset:
    if not NAME.fullmatch(name):
        raise SettingsError(f"A dataset's name has up to 50 letters, digits, - and _, unlike {name[:60]!r}.")
    if not files:
        raise SettingsError("It has no files.")
    return Dataset(name=name, audience=str(audience), **datasets.store(files, blobs.store)._asdict())


def _zipped(dataset: Dataset) -> bytes:
    total = sum(
        Dataset.objects.filter(problem__competition=dataset.problem.competition_id).values_list(
            "size", flat=True
        )
    )
    if total > LARGE_ARCHIVE.unpacked_bytes:
        raise SettingsError("The datasets pass 2 GiB, the limit of a zip. Export the TOML, or make a backup.")
    return pack(((name, read_file(path)) for name, path in walk(folder_of(dataset))), EXACT)


@contextmanager
def _naming(filename: str) -> Iterator[None]:
    try:
        yield
    except (ArchiveError, SettingsError) as error:
        raise SettingsError(f"In {filename}: {error}") from None
    except OSError as error:
        raise SettingsError(f"{filename} could not be stored: {error.strerror}.") from None
