"""`podium cases`: check that cases are sound, and add them to a competition."""

from pathlib import Path
from typing import Annotated

import typer

from podium.cli.competition import find
from podium.cli.options import Data, SandboxName, stop, stop_on_errors

cases_app = typer.Typer(help="Prove a challenge's cases, or add cases.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(cases_app, name="cases")
LAYOUT = "A zip or a folder, with development/, validation/ or test/ in it."


@cases_app.command()
def prove(
    challenge: Annotated[str, typer.Argument(help="A challenge's name.")],
    cases: Annotated[Path | None, typer.Argument(help=f"{LAYOUT} By default the challenge's own.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Save the run's log in each case's folder.")] = False,
    sandbox: SandboxName = "auto",
) -> None:
    """Run the challenge's own test of whether each case is sound. Exits with 1 if any is flawed."""
    from challenges.runtime.driver import run_steps
    from competitions.plugins.registry import CHALLENGES
    from formats.cases.contracts.case import CaseError, Split, read_cases
    from formats.cases.contracts.challenge import CaseChallenge
    from sandboxing import backends

    flawed = 0
    with stop_on_errors(CaseError):
        plugin = CHALLENGES.load(challenge).configured({})
        if not isinstance(plugin, CaseChallenge) or (source := cases or plugin.cases) is None:
            stop(f"{challenge} has no cases.")
        if write and not any((source / split).is_dir() for split in Split):
            stop("--write needs the folder that has development/, validation/ or test/ in it.")
        backend = backends.choose(sandbox)
        for case in read_cases(source):
            try:
                if not write:
                    plugin.check_case(case)
                if tools := plugin.missing_tools(case):
                    raise CaseError(f"It needs {' and '.join(tools)}, which this machine lacks.")
                proof = run_steps(plugin, plugin.prove(case), backend)
                flaws, fresh = proof.flaws, proof.fresh_files
            except CaseError as error:
                flaws, fresh = (str(error),), {}
            heading = f"{'FLAWED' if flaws else 'sound '} {case.split}/{case.id}"
            typer.echo("\n       ".join([heading, *flaws]))
            flawed += bool(flaws)
            for name, content in fresh.items() if write else ():
                (path := source / case.split / case.id / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    raise typer.Exit(1 if flawed else 0)


@cases_app.command()
def add(
    slug: str,
    cases: Annotated[Path, typer.Argument(help=LAYOUT)],
    replace: Annotated[bool, typer.Option("--replace", help="Withdraw all the other cases.")] = False,
    announce: Annotated[str, typer.Option(help="What teams are told, once the policies are locked.")] = "",
    phase: Annotated[str | None, typer.Option(help="The current one by default.")] = None,
    data: Data = None,
) -> None:
    """Add cases to a competition. A case replaces an existing case of the same name."""
    competition = find(slug, data)
    from django.utils import timezone

    from competitions import audit
    from formats.cases.contracts.case import CaseError
    from formats.cases.services import cases as service

    phases = competition.phases.all()
    target = phases.filter(slug=phase).first() if phase else competition.current_phase(timezone.now())
    if target is None:
        stop(f"There is no phase {phase!r}. There is: {', '.join(each.slug for each in phases)}.")
    with stop_on_errors(CaseError):
        typer.echo(summary := service.add(target, cases, replace_all=replace, announcement=announce))
    audit.note(competition.pk, audit.SHELL, summary)
    for caution in service.cautions(competition):
        typer.echo(caution, err=True)
