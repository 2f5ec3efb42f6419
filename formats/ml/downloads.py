"""The files that teams may download, and from when."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.urls import reverse
from django.utils import timezone

from challenges.codabench.settings import dataset_name
from challenges.resources.provision import DatasetAudience
from competitions import disclosure
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Dataset
from formats.ml.bundles import bundle_problems
from formats.ml.prediction_problems import complete_problems
from sandboxing.files import walk

MAX_LISTED = 50  # of one dataset; a larger one is offered only as a tar
PHASE_PARTS = {"starting_kit": "starting kit", "public_data": "data"}


@dataclass(frozen=True)
class Download:
    title: str
    name: str  # its path in the address
    source: Path | Dataset  # a dataset is sent as a tar
    competition: str

    @property
    def size(self) -> int:
        return self.source.stat().st_size if isinstance(self.source, Path) else self.source.size

    @property
    def path(self) -> str:
        return reverse("podium-api:data-file", args=[self.competition, self.name])


def visible(viewer: disclosure.Viewer, competition: Competition) -> Iterator[Download]:
    """Teams get nothing before the start, and a phase's own files only from that phase's start."""
    if not (viewer.is_organizer or disclosure.has_started(competition)):
        return
    for own in complete_problems(competition):
        yield Download("The sample submission", own.answers.sample.name, own.answers.sample, competition.slug)
        for dataset in (each for each in own.datasets.values() if each.audience == DatasetAudience.PUBLIC):
            yield from _files(dataset.name.capitalize(), dataset, competition)
    for title, dataset in phase_datasets(competition, viewer.is_organizer):
        yield from _files(title, dataset, competition)


def phase_datasets(competition: Competition, with_later: bool = False) -> Iterator[tuple[str, Dataset]]:
    for problem, _ in bundle_problems(competition):
        stored = {each.name: each for each in problem.datasets.all()}
        for (index, phase), part in itertools.product(enumerate(competition.phases.all()), PHASE_PARTS):
            if (dataset := stored.get(dataset_name(part, index))) and (
                with_later or phase.starts_at <= timezone.now()
            ):
                yield f"{phase.title}: {PHASE_PARTS[part]}", dataset


def _files(title: str, dataset: Dataset, competition: Competition) -> Iterator[Download]:
    if dataset.files <= MAX_LISTED:
        for name, path in walk(folder_of(dataset)):
            yield Download(title, f"{dataset.name}/{name}", path, competition.slug)
    if dataset.files > 1:
        yield Download(
            f"{title}, all {dataset.files:,} files", f"{dataset.name}.tar", dataset, competition.slug
        )
