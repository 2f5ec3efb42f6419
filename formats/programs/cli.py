"""`podium package`: check a problem package before a contest."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from podium.cli.options import SandboxName, Settings, settings_of, stop_on_errors

package_app = typer.Typer(help="Check a problem package.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(package_app, name="package")


@package_app.command()
def check(
    package: Annotated[Path, typer.Argument(exists=True, help="A folder or zip.")],
    settings: Settings = None,
    sandbox: SandboxName = "auto",
) -> None:
    """Run the package's solutions. Exits with 1 unless each gets the verdict of its folder."""
    from challenges.contracts.faults import ChallengeError
    from challenges.problem_package.challenge import ProblemPackage
    from challenges.problem_package.package import Package
    from formats.programs.local_runner import PackageRunner
    from podium.cli.local_runner import Options
    from podium.cli.run_inputs import find_challenge

    failures = 0
    with ExitStack() as cleanup, stop_on_errors(ChallengeError):
        folder = find_challenge(str(package.absolute()), cleanup)[1] or package
        ProblemPackage.from_package(folder)
        runner = PackageRunner.of(ProblemPackage, settings_of(settings), sandbox, Options(package=folder))
        typer.echo(f"Time limit: {runner.challenge.time_limit_seconds:g} s")
        for is_right, line in runner.solution_runner(Package.read(folder)).check():
            typer.echo(f"{'ok        ' if is_right else 'UNEXPECTED'}  {line}")
            failures += not is_right
    raise typer.Exit(1 if failures else 0)
