"""Runs a package's own solutions on a worker, to set the time limit and for the checklist."""

from django.db import transaction

from challenges.contracts.faults import ChallengeError, EntryFault
from challenges.problem_package.challenge import PACKAGE, ProblemPackage
from challenges.problem_package.files import PackageError
from challenges.problem_package.package import Package
from challenges.problem_package.solutions import SolutionRunner
from challenges.resources.provision import Resources
from competitions import audit
from competitions.models import Competition, Ledger, Problem, Run
from competitions.setup import policy_versions
from sandboxing.contract import Sandbox


def set_time_limit(run: Run, sandbox: Sandbox, resources: Resources) -> None:
    """Derive the problem's time limit, and store it in its settings. The first worker to finish decides."""
    try:
        seconds = _runner(run, sandbox, resources).derive_time_limit()
    except PackageError as error:
        raise ChallengeError(str(error)) from None
    with transaction.atomic():
        Ledger.lock(run.phase.competition_id)
        problem = Problem.objects.get(pk=run.problem_id)
        if problem.resources_digest() != run.problem.resources_digest():
            raise RuntimeError("The package was replaced while its time limit was measured.")  # so try again
        if not problem.settings.get("time_limit_seconds"):
            problem.settings["time_limit_seconds"] = seconds
            problem.save(update_fields=["settings"])
            text = f"Set the time limit of {problem} to {seconds:g} s, from its solutions."
            audit.note(problem.competition_id, "Podium", text)
            policy_versions.save_if_changed(Competition.objects.get(pk=problem.competition_id), text)
    run.phase.competition = Competition.objects.get(pk=problem.competition_id)


def check(run: Run, sandbox: Sandbox, resources: Resources) -> str:
    """Return a line for each solution. Raises EntryFault if one does not get the verdict of its folder."""
    runner = _runner(run, sandbox, resources)
    lines = list(runner.check())
    text = "\n".join(
        line if is_right else f"UNEXPECTED {line}"
        for is_right, line in sorted(lines, key=lambda each: each[0])
    )
    if not all(is_right for is_right, _ in lines):
        raise EntryFault(text)
    return (
        f"Time limit: {runner.challenge.time_limit_seconds:g} s.\n{text or 'The package has no solutions.'}"
    )


def _runner(run: Run, sandbox: Sandbox, resources: Resources) -> SolutionRunner:
    plugins = run.phase.plugins
    challenge, kind = plugins.challenges[run.problem.slug], plugins.kinds[run.problem.slug]
    assert isinstance(challenge, ProblemPackage)
    if PACKAGE not in resources.datasets:
        raise ChallengeError("The problem has no package. Add one in the admin, under Problems.")
    return SolutionRunner(
        challenge, kind, Package.read(resources.datasets[PACKAGE].folder), sandbox, resources
    )
