"""`podium doctor` and `podium sandbox`: prepare a host to run untrusted code."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from podium.cli.options import SandboxName, stop, stop_on_errors

if TYPE_CHECKING:
    from sandboxing.contract import Sandbox

app = typer.Typer(help="Prepare the Docker sandbox.", no_args_is_help=True)


def doctor(sandbox: SandboxName = "auto") -> None:
    """Test each sandbox protection and language on this machine, and print the fix for any that fails."""
    from sandboxing import backends, checkup

    with stop_on_errors():
        backend = backends.choose(sandbox)
        if not backend.isolates:
            stop("With no sandbox, no protection holds: an entry can do all that this user can.", code=1)
        typer.echo("\n".join([f"Sandbox: {backend.name}", *backend.remarks(), ""]))
    failures = 0
    for finding in checkup.examine(backend):
        typer.echo(str(finding))
        failures += bool(finding.breaches)
    failures += not _languages_work(backend)
    failures += not _review_works()
    raise typer.Exit(1 if failures else 0)


def _languages_work(sandbox: "Sandbox") -> bool:
    """Compile and run a sample in each language. One that is not installed is no failure."""
    from challenges.languages import builds, toolchains
    from challenges.languages.language import languages
    from sandboxing.contract import SandboxFailure

    with stop_on_errors():
        available, has_failed = toolchains.available(languages().values(), sandbox), False
    typer.echo("\nLanguages:")
    for language in languages().values():
        if language not in available:
            fix = (
                f"`podium sandbox build --language {language.name}`"
                if toolchains.find(language)
                else " and ".join(language.tools)
            )
            typer.echo(f"  {language.title} is not offered: it needs {fix}.")
        elif not language.sample:
            typer.echo(f"  {language.title} is offered, but has no sample to test it with.")
        else:
            try:
                builds.check(language, sandbox, again=True)
            except SandboxFailure as failure:
                has_failed = True
                typer.echo(f"  {language.title} FAILS. {failure}")
            else:
                typer.echo(f"  {language.title} compiles and runs.")
    return not has_failed


def _review_works() -> bool:
    from sandboxing.endpoint import Endpoint
    from sandboxing.screening import review

    with stop_on_errors(ValueError):
        endpoint = Endpoint.from_environment("PODIUM_REVIEW")
    if endpoint is None:
        typer.echo("\nModel review: no endpoint. To have one, set PODIUM_REVIEW_URL, _MODEL and _KEY.")
        return True
    try:
        verdict = review.review("def act(observation):\n    return 'wait'\n", endpoint)
    except review.NoVerdict as error:
        typer.echo(f"\nModel review FAILS. {error}\nFix: check PODIUM_REVIEW_URL, _MODEL and _KEY.")
        return False
    typer.echo(f"\nModel review: {endpoint.model} answers, and would {verdict.verdict} a harmless entry.")
    return verdict.verdict == "approve"


@app.command()
def build(
    library: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add an installed library. May be repeated.")
    ] = None,
    tool: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a program from /usr/bin. May be repeated.")
    ] = None,
    path: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Add a file or folder for builds. May be repeated.")
    ] = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add an installed language. May be repeated.")
    ] = None,
) -> None:
    """Make the Docker sandbox's image from this machine's Python, libraries and compiler."""
    from challenges.languages import toolchains
    from challenges.languages.language import named
    from competitions.plugins.registry import CHALLENGES
    from sandboxing.docker import image

    with stop_on_errors():
        needed = (name for each in CHALLENGES.usable().values() for name in each.entry.required_libraries())
        libraries = {"numpy", *needed, *(library or ())}  # the self-test uses numpy
        tools, paths = [*(tool or ())], [each.absolute() for each in path or ()]
        for each in named(language) if language else ():
            found = toolchains.find(each) or stop(f"{each.title} is not installed on this machine.")
            tools += (program.name for program in found.programs if program.parent == Path("/usr/bin"))
            paths += found.paths
        typer.echo(f"Built {image.build(libraries, tools, paths)}.")
