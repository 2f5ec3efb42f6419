"""Turns the arguments of `podium run` into a challenge, a submission kind and a problem's resources."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import typer

from challenges.contracts.challenge import Challenge
from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry, SubmissionKind
from challenges.files.archive import ArchiveError
from challenges.files.folders import as_folder
from challenges.resources.provision import Dataset, DatasetAudience, Resources
from competitions.plugins.plugin_set import kind_for
from competitions.plugins.registry import CHALLENGES, KINDS
from podium.cli.options import read_requirements, stop
from sandboxing import backends
from sandboxing.files import write_tree


def find_challenge(name_or_package: str, cleanup: ExitStack) -> tuple[str, Path | None]:
    """Return the challenge's name, and the folder of the package if the argument is one."""
    path = Path(name_or_package)
    if name_or_package in CHALLENGES.names() or not (path.exists() or path.suffix or "/" in name_or_package):
        return name_or_package, None
    if not path.exists():
        stop(f"There is no package {path}.")
    markers = {each.package_file: name for name, each in CHALLENGES.usable().items() if each.package_file}
    folder = _folder(path.parent if path.name in markers else path, cleanup)
    while (
        len(inner := [each for each in folder.iterdir() if each.name[0] not in "._"]) == 1
        and inner[0].is_dir()
    ):
        folder = inner[0]
    names = {each.name.lower() for each in folder.iterdir()}
    if not (found := [name for marker, name in markers.items() if marker in names]):
        advice = "A problem in a starter kit has none if judging it needs secret files." * path.is_dir()
        stop(f"{path} is not a package: it has no {' or '.join(markers)}. {advice}".strip())
    return found[0], folder


def choose_kind(challenge: type[Challenge], name: str, files: Sequence[Path]) -> SubmissionKind | None:
    """Return the named kind. With no name, return one for the files that the challenge's own cannot take."""
    if name:
        return kind_for(challenge.entry, KINDS.load(name)) or stop(
            f"This challenge does not take the kind {name}."
        )
    own_suffixes = {each.suffix for each in challenge.examples}
    foreign = (file for file in files if file.suffix.lower() not in own_suffixes and file.exists())
    if refused := [file for file in foreign if not _takes(challenge.entry, file)]:
        for other, plugin in KINDS.usable().items():
            if (kind := plugin.in_place_of(challenge.entry)) and all(_takes(kind, each) for each in refused):
                typer.echo(f"Using the submission kind {other}, which a competition may not allow.", err=True)
                return kind
    return None


def resources_of(
    challenge: type[Challenge],
    datasets: Sequence[str],
    hidden: Sequence[str],
    requirements: Path | None,
    image: str,
    sandbox: str,
    cleanup: ExitStack,
) -> Resources:
    """`datasets` and `hidden` hold NAME=PATH. Raises SettingsError, ServiceFailure or SandboxFailure."""
    found = {name: Dataset(folder) for name, folder in challenge.example_datasets.items()}
    for audience, pairs in ((DatasetAudience.PUBLIC, datasets), (DatasetAudience.HIDDEN, hidden)):
        for name, _, path in (pair.partition("=") for pair in pairs):
            if not (path and name.replace("-", "_").isidentifier()):
                stop(f"Give a dataset as NAME=PATH, such as train=./train, and not as {name!r}.")
            found[name] = Dataset(_dataset_folder(Path(path).expanduser(), cleanup), audience)
    if not (requirements or image):
        return Resources(datasets=found)
    from challenges.resources.requirements import pinned

    pins = pinned(read_requirements(requirements))
    return Resources(datasets=found).with_runtime(pins, image, backends.choose(sandbox))


def _dataset_folder(path: Path, cleanup: ExitStack) -> Path:
    """A single file becomes a folder that has it, as on a server."""
    if not path.is_file() or path.suffix.lower() == ".zip":
        return _folder(path, cleanup)
    scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="podium-"))
    return write_tree(Path(scratch, "files"), [(path.name, path.read_bytes())])


def _folder(path: Path, cleanup: ExitStack) -> Path:
    try:
        return cleanup.enter_context(as_folder(path.expanduser())).absolute()
    except ArchiveError as error:
        stop(f"In {path}: {error}")


def _takes(kind: SubmissionKind, file: Path) -> bool:
    try:
        kind.check(Entry.read(file))
    except EntryRejected:
        return False
    return True
