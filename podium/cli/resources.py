"""The commands of `podium competition` that give a problem a package, a runtime or a dataset."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.competition import find
from podium.cli.options import Data, read_requirements, stop_on_errors

if TYPE_CHECKING:
    from competitions.models import Competition

ProblemName = Annotated[str, typer.Option("--problem", metavar="NAME", help="Needed if there are several.")]
Announcement = Annotated[str, typer.Option("--announce", help="What teams are told, if policies are locked.")]
Audience = StrEnum("Audience", ["hidden", "entries", "public"])


def add_problem(
    slug: str,
    packages: Annotated[list[Path], typer.Argument(metavar="PACKAGE...", help="Folders or zips.")],
    name: Annotated[str, typer.Option(help="The problem to add or replace. Default: the next letter.")] = "",
    announce: Announcement = "",
    data: Data = None,
) -> None:
    """Add a problem for each package, or replace a problem's package."""
    competition = find(slug, data)
    from competitions.setup.resource_changes import add_packages

    _change(
        competition,
        lambda: add_packages(competition, [(str(each), each) for each in packages], name, announce),
    )


def add_dataset(
    slug: str,
    name: Annotated[str, typer.Argument(help="Programs find it in /data/NAME.")],
    path: Annotated[Path, typer.Argument(exists=True, help="A folder, a zip or a single file.")],
    audience: Annotated[
        Audience, typer.Option(help="Who can read it besides the challenge.")
    ] = Audience.hidden,
    problem: ProblemName = "",
    announce: Announcement = "",
    data: Data = None,
) -> None:
    """Store a dataset for a problem. It replaces a dataset with the same name."""
    competition = find(slug, data)
    from competitions.setup import resource_changes, resources

    def add() -> str:
        target = resource_changes.find(competition, problem)
        return resource_changes.add_dataset(
            target, resources.store_dataset(name, audience, path, str(path)), announce
        )

    _change(competition, add)


def set_runtime(
    slug: str,
    requirements: Annotated[Path | None, typer.Option(metavar="FILE", help="A requirements file.")] = None,
    image: Annotated[str, typer.Option(metavar="NAME", help="A Docker image.")] = "",
    gpu: Annotated[bool, typer.Option("--gpu", help="Give each run a GPU.")] = False,
    problem: ProblemName = "",
    announce: Announcement = "",
    data: Data = None,
) -> None:
    """Set a problem's runtime. With no option, remove it."""
    competition, text = find(slug, data), read_requirements(requirements)
    from competitions.setup import resource_changes as changes

    _change(
        competition,
        lambda: changes.set_runtime(changes.find(competition, problem), text, image, announce, gpu),
    )


def _change(competition: "Competition", change: Callable[[], str]) -> None:
    from competitions import audit
    from competitions.setup.definitions import cautions

    with stop_on_errors():
        typer.echo(summary := change())
    audit.note(competition.pk, audit.SHELL, summary)
    for caution in cautions(type(competition).objects.get(pk=competition.pk)):
        typer.echo(caution, err=True)
