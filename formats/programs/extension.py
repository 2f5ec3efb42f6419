"""Connects problem packages to Podium."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from challenges.contracts.challenge import Game
from challenges.contracts.submission_kind import Entry
from challenges.problem_package.challenge import PACKAGE, STATEMENT, ProblemPackage
from challenges.problem_package.package import for_problem, read_metadata
from challenges.resources.provision import Resources
from competitions.disclosure import VISITOR, Viewer
from competitions.extensions import ChecklistItem, Example, Extension, ReferenceRun, Tab
from competitions.judging import provisioning
from competitions.models import Competition, Phase, Problem, Run, Submission
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from competitions.submissions.starter_kit import starter_name
from formats.programs import problems, solution_runs
from sandboxing.contract import Sandbox

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server

SOLUTIONS = "its solutions"  # the name of a package's reference run
EXAMPLE_SOURCE = "Podium's examples"


class ProgramsExtension(Extension):
    """Hosts problems in the ICPC problem package format."""

    def applies_to(self, competition: Competition) -> bool:
        return bool(competition.plugins.challenge_of(ProblemPackage))

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        return [Tab("Problems", reverse("podium:problems", args=[competition.slug]), ("programs/problem",))]

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        from formats.programs import pages

        if page == "guide":
            first = next(iter(context["plugins"].challenges))
            return {"entry": "", "run_arguments": f"problems/{first} FILE"}
        return pages.case_tables(context["submission"]) if page == "submission" else {}

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        return [("Problems", _admin_url(competition))]

    def checklist(self, competition: Competition) -> Iterator[ChecklistItem]:
        link, plugins = ("Add packages", _admin_url(competition)), competition.plugins
        for slug in problems.without_package(competition):
            yield ChecklistItem("failed", f"The problem {slug} has no package.", True, link)
        listed = problems.packaged(competition)
        if examples := [each.slug for each in listed if EXAMPLE_SOURCE in each.statement.credit]:
            text = f"Anybody can read the solutions of these example problems: {', '.join(examples)}."
            yield ChecklistItem("caution", text, link=link)
        for each in (each for each in listed if each.challenge.final_group):
            group = each.challenge.final_group
            if group not in each.statement.groups:
                yield ChecklistItem(
                    "caution", f"{each.slug} has no data/{group}, so its final repeats the other cases."
                )
            elif not plugins.scoring.final_table(plugins.measures):
                yield ChecklistItem(
                    "caution", f"The scoring has no final, so data/{group} of {each.slug} is never played."
                )

    def locks_challenge(self, problem: Problem) -> bool:
        return (
            problem.datasets.filter(name=STATEMENT).exists()
            and problem.datasets.filter(name=PACKAGE).exists()
        )

    def upload_obstacle(self, phase: Phase) -> Refusal | None:
        missing = problems.without_package(phase.competition)
        return (
            Refusal("no_cases", f"The organizer has not added the package of {missing[0]} yet.")
            if missing
            else None
        )

    def kit_version(self, phase: Phase) -> object:
        shown = problems.visible(VISITOR, phase.competition)
        return [
            (each.slug, each.datasets[STATEMENT].digest, each.challenge.time_limit_seconds) for each in shown
        ]

    def add_to_kit(self, phase: Phase, files: dict[str, bytes]) -> None:
        from formats.programs import pages

        files.pop(starter_name(phase.plugins), None)
        for each in problems.visible(VISITOR, phase.competition):
            files |= {
                f"problems/{each.slug}/{name}": content for name, content in pages.kit_files(each).items()
            }

    def prepare_run(self, run: Run, sandbox: Sandbox, resources: Resources) -> None:
        challenge = _challenge(run)
        if (
            challenge
            and not challenge.time_limit_seconds
            and run.purpose not in (Purpose.SCREEN, Purpose.REVIEW)
        ):
            solution_runs.set_time_limit(run, sandbox, resources)

    def prepare_entry(self, run: Run, submission: Submission, entry: Entry) -> Entry:
        stored = next((each for each in run.problem.datasets.all() if each.name == PACKAGE), None)
        if stored is None or not _challenge(run):
            return entry
        return for_problem(entry, *read_metadata(provisioning.folder_of(stored)))

    def prepare_game(self, run: Run, entry: Entry, game: Game) -> Game:
        return replace(game, inputs={**game.inputs, "is_final": run.purpose == Purpose.FINAL})

    def plan_reference_runs(self, phase: Phase, planned: list[ReferenceRun]) -> list[ReferenceRun]:
        is_package = planned == [(each.name, None) for each in ProblemPackage.examples]
        return [(SOLUTIONS, None)] if is_package else planned

    def play_reference_run(self, run: Run, sandbox: Sandbox) -> str | None:
        if not _challenge(run):
            return None
        return solution_runs.check(run, sandbox, provisioning.resources_of(run.problem, sandbox))

    def examples(self, competition: Competition, is_demo: bool) -> Sequence[Example]:
        from formats.programs import rehearsal

        return rehearsal.examples(competition, is_demo)

    def after_example(self, competition: Competition, example: Path, number: int, team: "Client") -> str:
        from formats.programs import rehearsal

        return rehearsal.check_verdict(competition, example, number)

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.programs import rehearsal

        rehearsal.finish(server, visitor, phase, say)


def _challenge(run: Run) -> ProblemPackage | None:
    challenge = run.phase.plugins.challenges[run.problem.slug]
    return challenge if isinstance(challenge, ProblemPackage) else None


def _admin_url(competition: Competition) -> str:
    return reverse("admin:competition-problems", args=[competition.slug])
