"""Changes the runtime, the datasets or the package of a problem in an existing competition."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.db import transaction

from competitions.models import Competition, Dataset, Ledger, Problem
from competitions.setup import checklist, definitions, resources
from competitions.setup.competition_file import problem_letters
from scoring.plugin import SettingsError


def find(competition: Competition, slug: str) -> Problem:
    """Return the problem with this slug, or the only problem if none is named. Raises SettingsError."""
    problems = competition.problems.all()
    if len(found := [each for each in problems if slug.lower() in ("", each.slug.lower())]) != 1:
        raise SettingsError(
            f"Name one of the problems with --problem: {', '.join(each.slug for each in problems)}."
        )
    return found[0]


def set_runtime(
    problem: Problem, requirements: str, image: str, announcement: str = "", gpu: bool = False
) -> str:
    """Set or remove the problem's runtime, and return a summary. Raises SettingsError."""
    pins = resources.checked_runtime(requirements, image := image.strip())
    with changing(problem.competition, announcement):
        Problem.objects.filter(pk=problem.pk).update(requirements=pins, image=image, needs_gpu=gpu)
    runtime = f"the image {image}" if image else ", ".join(pins.split())
    runtime = " and ".join(filter(None, [runtime, "a GPU" * gpu]))
    return f"Set the runtime of {problem} to {runtime}." if runtime else f"Removed the runtime of {problem}."


def add_dataset(problem: Problem, dataset: Dataset, announcement: str = "") -> str:
    """Add a dataset from `resources.store_dataset`, or replace the one with its name. Return a summary."""
    _check_is_own(problem, dataset.name)
    with changing(problem.competition, announcement):
        resources.attach(problem, [dataset])
    return f"Stored the {dataset.audience} dataset {dataset} of {problem}. Files: {dataset.files:,}."


def remove_dataset(problem: Problem, name: str, announcement: str = "") -> str:
    _check_is_own(problem, name)
    with changing(problem.competition, announcement):
        if not problem.datasets.filter(name=name).delete()[0]:
            raise SettingsError(f"{problem} has no dataset {name!r}.")
    return f"Removed the dataset {name} of {problem}."


def add_packages(
    competition: Competition,
    packages: Sequence[tuple[str, Path | bytes]],
    slug: str = "",
    announcement: str = "",
) -> str:
    """Add a problem for each package, or give one to the problem `slug`, and return a summary.

    A new problem gets the first problem's other settings. Raises SettingsError.
    """
    problems = {each.slug.lower(): each for each in competition.problems.all()}
    takers = (each for each in problems.values() if competition.plugins.challenges[each.slug].package_file)
    if (first := next(takers, None)) is None:
        raise SettingsError(f"{competition.slug} takes no problem packages.")
    if slug and (len(packages) != 1 or not resources.NAME.fullmatch(slug)):
        raise SettingsError("To name the problem, give one package, and a name such as C.")
    stored = [resources.store_package(first.challenge, source, name) for name, source in packages]
    slugs = [slug] if slug else (each for each in problem_letters() if each.lower() not in problems)
    sentences = []
    with changing(competition, announcement):
        for (name, _), package, new_slug in zip(packages, stored, slugs, strict=False):
            old = problems.get(new_slug.lower())
            problem = old or Problem(competition=competition, slug=new_slug, challenge=first.challenge)
            problem.settings = {**(old or first).settings, **package.settings}
            problem.save()
            resources.attach(problem, package.datasets)
            sentences.append(f"Replaced {problem} with {name}." if old else f"Added {name} as {problem}.")
    return " ".join(sentences)


def _check_is_own(problem: Problem, name: str) -> None:
    challenge = problem.competition.plugins.challenges[problem.slug]
    if name in challenge.package_datasets:
        raise SettingsError(f"The dataset {name} comes from the package of {problem}. Replace the package.")


@contextmanager
def changing(competition: Competition, announcement: str) -> Iterator[None]:
    """Make a change in one transaction. The reference runs start again, which also fills a worker's cache."""
    with transaction.atomic():
        Ledger.lock(competition.pk)
        yield
        definitions.complete(current := Competition.objects.get(pk=competition.pk), announcement)
        checklist.run_references(current)
