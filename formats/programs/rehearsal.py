"""Submits the packages' own solutions in a demo or a rehearsal. Each language is a team."""

from collections.abc import Callable, Iterator
from pathlib import Path

from challenges.languages import toolchains
from challenges.problem_package import solutions
from challenges.problem_package.package import Package
from challenges.problem_package.results import JUDGES_FILE, Judged
from competitions import blobs
from competitions.extensions import Example
from competitions.models import Artifact, Competition, Phase
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from formats.programs.problems import Packaged, packaged
from podium.client import Client
from podium.server.rehearsal import play_final
from podium.server.supervisor import Server

DEMO_LANGUAGES = ("python3", "c", "javascript")  # they compile quickly
DEMO_ENTRIES = 6


def examples(competition: Competition, is_demo: bool) -> list[Example]:
    """Return the solutions that this machine can run. A problem's right ones come last, to show penalties."""
    found = [
        Example(path, each.language.title, problem.slug)
        for problem in packaged(competition)
        for path, each in sorted(_solutions(problem), key=lambda pair: pair[1].folder == "accepted")
        if each.language
        and toolchains.find(each.language)
        and (each.language.name in DEMO_LANGUAGES or not is_demo)
    ]
    return found[:: -(-len(found) // DEMO_ENTRIES) or 1] if is_demo else found


def check_verdict(competition: Competition, example: Path, number: int) -> str:
    """Raise Refusal unless the submission got the verdict of its solution's folder."""
    submission = competition.submissions.get(number=number)
    [problem] = (each for each in packaged(competition) if submission.problem in ("", each.slug))
    stored = Artifact.objects.filter(
        run__submission=submission, run__purpose=Purpose.SCORE, name=JUDGES_FILE
    ).first()
    solution = dict(_solutions(problem))[example]
    judged = stored and Judged.model_validate_json(blobs.read(stored.digest))
    if judged and (breach := solution.breach(judged, is_complete=False)):
        raise Refusal("invalid", f"{solution.name} of {problem.slug} got {judged.code}. {breach}")
    return ""


def finish(server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
    """Read the problems as a visitor, and play the final if there is one."""
    visitor.get(f"{phase.competition.get_absolute_url()}problems/")
    for problem in visitor.read("problems/")["problems"]:
        visitor.get(problem["page_url"])
    visitor.get("kit/")
    if count := play_final(server, phase):
        say(f"{phase.slug}: {count} entries played the final's cases")


def _solutions(problem: Packaged) -> Iterator[tuple[Path, solutions.Solution]]:
    """Yield each solution with its path. One that needs the package's constants cannot be sent as it is."""
    for each in solutions.find(Package.read(problem.secret_folder)):
        path = problem.secret_folder / solutions.FOLDER / each.name
        if path.is_dir() or (path.is_file() and path.read_bytes() == each.entry.content):
            yield path, each
