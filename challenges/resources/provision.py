"""A problem's runtime and datasets on this machine, and which sandbox gets which of them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Self

from challenges.contracts.faults import ChallengeError
from sandboxing.contract import Process, Program, Sandbox

RUNTIME = "/runtime"
DATA = "/data"
IMAGES = "Docker images"  # the ability of a worker whose sandbox runs them
GPU = "a GPU"  # the ability of a worker that has one


class DatasetAudience(StrEnum):
    """Who may read a dataset, besides the organizers and the challenge."""

    HIDDEN = "hidden"
    ENTRIES = "entries"  # entries, in runs whose logs their team cannot read
    PUBLIC = "public"  # entries in every run, and anybody who downloads it


class Dataset(NamedTuple):
    folder: Path
    audience: DatasetAudience = DatasetAudience.HIDDEN


@dataclass(frozen=True, kw_only=True)
class Resources:
    """The runtime and the datasets of a problem, ready to be mounted."""

    datasets: Mapping[str, Dataset] = field(default_factory=dict)
    packages: Path | None = None  # the installed requirements
    image: str = ""
    runtime_digest: str = ""

    def with_runtime(self, requirements: str, image: str, sandbox: Sandbox) -> Self:
        """Add a runtime, from pinned requirements or an image. Raises ServiceFailure or SandboxFailure."""
        if image:
            digest = sandbox.image_id(image)
            return replace(self, image=digest, runtime_digest=digest.rpartition(":")[2])
        if requirements:
            from challenges.resources.requirements import install  # most problems have none

            folder, digest = install(requirements)
            return replace(self, packages=folder, runtime_digest=digest)
        return self

    def for_screening(self, sandbox: Sandbox) -> Sandbox:
        """Return the sandbox for Podium's own check of the source, which needs Podium's own Python."""
        return replace(self, image="").for_commands(sandbox)

    def for_entries(self, sandbox: Sandbox, is_secret: bool) -> Sandbox:
        """Return the sandbox for entries. `is_secret` means that the run's logs stay hidden."""
        return self.for_commands(sandbox, self.readable_by_entries(is_secret))

    def readable_by_entries(self, is_secret: bool) -> list[str]:
        allowed = {DatasetAudience.PUBLIC, *[DatasetAudience.ENTRIES] * is_secret}
        return [name for name, each in self.datasets.items() if each.audience in allowed]

    def folders(
        self, names: Mapping[str, str], for_entry: bool = False, is_secret: bool = False
    ) -> dict[str, Path]:
        """Replace each dataset's name by its folder. Raises ChallengeError if it is missing or off limits."""
        for name in names.values():
            if name not in self.datasets:
                raise ChallengeError(f"The problem has no dataset {name!r}. Add it under Datasets.")
            if for_entry and name not in self.readable_by_entries(is_secret):
                audience = self.datasets[name].audience
                raise ChallengeError(
                    f"This entry may not read the dataset {name!r}, whose audience is {audience}."
                )
        return {path: self.datasets[name].folder for path, name in names.items()}

    def for_commands(self, sandbox: Sandbox, datasets: Collection[str] = ()) -> Sandbox:
        """Return a sandbox with the runtime, and with only these datasets. Raises ChallengeError."""
        mounts = self.folders({f"{DATA}/{name}": name for name in datasets})
        mounts |= {RUNTIME: self.packages} if self.packages else {}
        return _Equipped(sandbox, mounts, self.image) if mounts or self.image else sandbox


NO_RESOURCES = Resources()


class _Equipped(Sandbox):
    """Adds mounts and an image to every program that it starts."""

    name = "equipped"

    def __init__(self, sandbox: Sandbox, mounts: Mapping[str, Path], image: str) -> None:
        self._sandbox, self._mounts, self._image = sandbox, mounts, image

    def start(self, program: Program) -> Process:
        python_paths = (*program.python_paths, *[RUNTIME] * (RUNTIME in self._mounts))
        mounts = {**program.mounts, **self._mounts}
        return self._sandbox.start(
            replace(program, mounts=mounts, python_paths=python_paths, image=self._image)
        )

    def fixed_image(self) -> str:
        return self._image
