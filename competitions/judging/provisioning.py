"""Gives a run its problem's runtime and datasets, and decides which workers can take it."""

from collections.abc import Iterable
from pathlib import Path

from challenges.resources import datasets
from challenges.resources.provision import GPU, IMAGES, Dataset, DatasetAudience, Resources
from competitions import blobs, models
from sandboxing.contract import Sandbox


def resources_of(problem: models.Problem, sandbox: Sandbox) -> Resources:
    """Return the problem's resources, fetching them into this machine's cache on first use."""
    folders = {
        each.name: Dataset(folder_of(each), DatasetAudience(each.audience)) for each in problem.datasets.all()
    }
    return Resources(datasets=folders).with_runtime(problem.requirements, problem.image, sandbox)


def folder_of(dataset: models.Dataset) -> Path:
    """Return this machine's read-only copy of the dataset."""
    return datasets.folder(dataset.digest, blobs.read)


def needs_of(problem: models.Problem, entries: Iterable[str] = ()) -> str:
    """Return `Run.needs`, given each seat's `Submission.needs`. An image brings its own compilers."""
    gpu = [GPU] * problem.needs_gpu
    if problem.image:
        return joined([IMAGES, *gpu])
    own = problem.competition.plugins.challenges[problem.slug].needs()
    return joined([*own, *gpu, *(name for each in entries for name in split(each))])


def joined(abilities: Iterable[str]) -> str:
    return ",".join(sorted(set(abilities)))


def split(needs: str) -> set[str]:
    return set(filter(None, needs.split(",")))
