"""A competition that was imported from a Codabench bundle."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from challenges.codabench.challenge import Codabench
from challenges.codabench.settings import PhaseRules, dataset_name
from challenges.resources.provision import IMAGES
from competitions.judging import provisioning, workers
from competitions.models import Competition, Phase, Problem, Run

NO_IMAGE = (
    "No worker here runs Docker images, so the programs get Python without packages, and not the image {}. "
    "Import with --requirements FILE, or give the requirements under Runtimes and datasets."
)


def bundle_problems(competition: Competition) -> Iterator[tuple[Problem, Codabench]]:
    for problem in competition.problems.all():
        if isinstance(challenge := competition.plugins.challenges[problem.slug], Codabench):
            yield problem, challenge


def rules_of(phase: Phase, challenge: Codabench) -> PhaseRules:
    return challenge.phases[list(phase.competition.phases.all()).index(phase)]


def rules_for(run: Run, challenge: Codabench) -> PhaseRules:
    """A reference solution plays its own tasks, under the rules of the first phase that has one of them."""
    for solution in (each for each in challenge.solutions if each.name == run.example):
        fitting = (each for each in challenge.phases if solution.tasks[0] in each.tasks)
        return next(fitting, challenge.phases[0]).model_copy(update={"tasks": solution.tasks})
    return rules_of(run.phase, challenge)


def solutions_of(problem: Problem, challenge: Codabench) -> dict[str, Path]:
    """Return the folder of each solution, by its name."""
    stored = {each.name: each for each in problem.datasets.all()}
    named = (
        (each.name, stored.get(dataset_name("solution", index)))
        for index, each in enumerate(challenge.solutions)
    )
    return {name: provisioning.folder_of(dataset) for name, dataset in named if dataset}


def drop_unusable_image(problem: Problem, challenge: Codabench) -> str:
    """Take the bundle's image away if its runs would wait for ever, and return a note about the runtime."""
    if not problem.image or problem.image != challenge.docker_image:
        return ""
    if settings.PODIUM_SANDBOX == "docker" or IMAGES in (workers.abilities() or ()):
        return f"Each worker's engine needs the image {problem.image}. Without it, use --requirements FILE."
    Problem.objects.filter(pk=problem.pk).update(image="")
    return ""
