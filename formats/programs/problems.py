"""A competition's problems that have a package, and what teams may see of them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from challenges.problem_package.challenge import PACKAGE, STATEMENT, ProblemPackage
from competitions import disclosure
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Dataset, Problem

if TYPE_CHECKING:
    from challenges.problem_package.statement import Statement


@dataclass(frozen=True)
class Packaged:
    """A problem with its package."""

    problem: Problem
    challenge: ProblemPackage
    datasets: dict[str, Dataset]

    @property
    def slug(self) -> str:
        return self.problem.slug

    @cached_property
    def public_folder(self) -> Path:
        return folder_of(self.datasets[STATEMENT])

    @cached_property
    def secret_folder(self) -> Path:
        return folder_of(self.datasets[PACKAGE])

    @cached_property
    def statement(self) -> "Statement":
        from challenges.problem_package.statement import Statement  # workers never need it

        return Statement.read(self.public_folder)


def packaged(competition: Competition) -> list[Packaged]:
    found = []
    for problem in competition.problems.prefetch_related("datasets"):
        challenge = competition.plugins.challenges[problem.slug]
        datasets = {each.name: each for each in problem.datasets.all()}
        if isinstance(challenge, ProblemPackage) and datasets.keys() >= {PACKAGE, STATEMENT}:
            found.append(Packaged(problem, challenge, datasets))
    return found


def without_package(competition: Competition) -> list[str]:
    complete, challenges = [each.slug for each in packaged(competition)], competition.plugins.challenges
    return [
        slug for slug, each in challenges.items() if isinstance(each, ProblemPackage) and slug not in complete
    ]


def visible(viewer: disclosure.Viewer, competition: Competition) -> list[Packaged]:
    """Return the problems that the viewer may read. Teams get none before the start."""
    return packaged(competition) if viewer.is_organizer or disclosure.has_started(competition) else []
