"""Connects predictions and Codabench bundles to Podium."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.urls import reverse

from challenges.codabench.challenge import Codabench
from challenges.contracts.challenge import Game
from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry
from challenges.files.sheet import SheetError
from challenges.predictions.challenge import ANSWERS, Predictions
from competitions.disclosure import VISITOR, Viewer, has_started
from competitions.extensions import ChecklistItem, Example, Extension, ReferenceRun, Tab
from competitions.judging import reference_runs
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Phase, Run
from competitions.phases.local_times import format_time
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from competitions.setup.competition_file import Definition
from competitions.submissions.starter_kit import starter_name
from formats.ml import bundles, downloads, private_boards
from formats.ml.prediction_problems import complete_problems, prediction_problems, split_seed
from sandboxing.contract import MB, Sandbox
from sandboxing.files import read_file, walk
from scoring.plugin import SettingsError

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server

STARTER = "the sample submission"  # the name of a prediction problem's reference run
MAX_KIT_BYTES = 50 * MB  # a larger starting kit is only on the data page


class MlExtension(Extension):
    """Hosts prediction competitions and Codabench bundles."""

    def applies_to(self, competition: Competition) -> bool:
        return any(
            isinstance(each, Predictions | Codabench) for each in competition.plugins.challenges.values()
        )

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        return {private_boards.publish_due: 5}

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        return [Tab("Data", reverse("podium:data", args=[competition.slug]))]

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        if page != "guide":
            return {}
        if (challenge := context["plugins"].challenge_of(Predictions)) is None:
            return {"entry": "", "run_arguments": "YOUR_OWN_BUNDLE FILE"}
        entry, inputs = ("entry", " --dataset test=FOLDER") if challenge.runs_code else (context["entry"], "")
        return {
            "entry": entry,
            "run_arguments": f"predictions {entry} --kit . --hidden-dataset answers=LABELS.csv{inputs}",
        }

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        return [("Answers", _admin_url("answers", competition))] * bool(
            competition.plugins.challenge_of(Predictions)
        )

    def next_step(self, phase: Phase) -> str:
        if (moment := private_boards.due_at(phase)) is None:
            return ""
        when = format_time(moment, phase.competition.time_zone)
        return (
            f"The private board appears by itself on {when}, if no error is open. Until then, you can extend."
        )

    def checklist(self, competition: Competition) -> Iterator[ChecklistItem]:
        link = ("Upload your answers", _admin_url("answers", competition))
        for own in prediction_problems(competition):
            if own.missing:
                yield ChecklistItem(
                    "failed", f"{own.problem} lacks the dataset {own.missing[0]}.", True, link
                )
            elif own.is_example:
                yield ChecklistItem(
                    "caution", "These are the example's answers, which anybody can read.", link=link
                )
        for problem, challenge in bundles.bundle_problems(competition):
            if challenge.docker_image and not (problem.image or problem.requirements):
                link = ("Runtimes and datasets", _admin_url("resources", competition))
                yield ChecklistItem("caution", bundles.NO_IMAGE.format(challenge.docker_image), link=link)

    def populate(
        self, competition: Competition, definition: Definition, source: Competition | None, is_demo: bool
    ) -> None:
        notes = (
            bundles.drop_unusable_image(*each) for each in bundles.bundle_problems(competition) if not source
        )
        definition.notes.extend(filter(None, notes))

    def settings_saved(self, competition: Competition) -> None:
        for own in (each for each in prediction_problems(competition) if ANSWERS in each.datasets):
            own.challenge.check_installed()
            own.check()
        for problem, challenge in bundles.bundle_problems(competition):
            if len(challenge.phases) < (count := competition.phases.count()):
                raise SettingsError(
                    f"There are {count} phases. Give each its tasks in the setting phases of {problem}."
                )

    def upload_obstacle(self, phase: Phase) -> Refusal | None:
        is_incomplete = any(own.missing for own in prediction_problems(phase.competition))
        return Refusal("no_cases", "The organizer has not added the answers yet.") if is_incomplete else None

    def check_entry(self, competition: Competition, entry: Entry) -> None:
        """Before the start, a refusal would tell the ids and labels. The upload is then refused anyway."""
        for own in (
            each
            for each in complete_problems(competition)
            if not each.challenge.runs_code and has_started(competition)
        ):
            from challenges.predictions.predicted import read_predictions

            try:
                read_predictions(entry.content, own.answers)
            except SheetError as error:
                raise EntryRejected(str(error)) from None

    def kit_version(self, phase: Phase) -> object:
        return [
            (each.name, str(each.source), each.size) for each in downloads.visible(VISITOR, phase.competition)
        ]

    def add_to_kit(self, phase: Phase, files: dict[str, bytes]) -> None:
        competition, example = phase.competition, starter_name(phase.plugins)
        for name in [name for name in files if name.partition("/")[0] == example]:
            del files[name]
        if not (listed := list(downloads.visible(VISITOR, competition))):
            return
        lines = (f"- {each.title}: `{each.path}`\n" for each in listed)
        files["data.md"] = f"Download these from the competition's server.\n\n{''.join(lines)}".encode()
        for own in complete_problems(competition):
            starter = own.starter()
            found = (
                {f"entry/{name}": path for name, path in walk(starter)}
                if starter.is_dir()
                else {example: starter}
            )
            files |= {name: read_file(path) for name, path in found.items()}
        for _, dataset in downloads.phase_datasets(competition):
            if dataset.name.startswith("starting_kit") and dataset.size <= MAX_KIT_BYTES:
                files |= {
                    f"{dataset.name}/{name}": read_file(path) for name, path in walk(folder_of(dataset))
                }

    def prepare_game(self, run: Run, entry: Entry, game: Game) -> Game:
        competition = run.phase.competition
        inputs: dict[str, Any] = {
            "split_seed": split_seed(competition),
            "is_final": run.purpose == Purpose.FINAL,
        }
        if isinstance(challenge := competition.plugins.challenges[run.problem.slug], Codabench):
            inputs = {"rules": bundles.rules_for(run, challenge)}
        return replace(game, inputs={**game.inputs, **inputs})

    def shows_output(self, run: Run) -> bool:
        if (
            run.purpose != Purpose.SCORE
            or run.problem.challenge != "codabench"
            or run.phase.competition.stoppage
        ):
            return False
        challenge = run.phase.plugins.challenges[run.problem.slug]
        return isinstance(challenge, Codabench) and not bundles.rules_of(run.phase, challenge).hide_output

    def plan_reference_runs(self, phase: Phase, planned: list[ReferenceRun]) -> list[ReferenceRun]:
        if planned == [(each.name, None) for each in Predictions.examples]:
            return [(STARTER, None)] * bool(complete_problems(phase.competition))
        challenge = phase.plugins.challenge_of(Codabench)
        if challenge and planned == [(each.name, None) for each in Codabench.examples]:
            return [(each.name, None) for each in challenge.solutions]
        return planned

    def play_reference_run(self, run: Run, sandbox: Sandbox) -> str | None:
        competition = run.phase.competition
        path = next(
            (own.starter() for own in complete_problems(competition) if own.problem == run.problem), None
        )
        for problem, challenge in bundles.bundle_problems(competition):
            path = bundles.solutions_of(problem, challenge).get(run.example, path)
        return reference_runs.play_entry(run, Entry.read(path), sandbox) if path else None

    def examples(self, competition: Competition, is_demo: bool) -> Sequence[Example] | None:
        for problem, challenge in bundles.bundle_problems(competition):
            return [Example(path, name) for name, path in bundles.solutions_of(problem, challenge).items()]
        own = [
            each for each in complete_problems(competition) if each.challenge.runs_code or not each.is_example
        ]
        return [Example(each.starter(), "sample") for each in own] or None

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from podium.server.rehearsal import play_final

        visitor.get(f"{phase.competition.get_absolute_url()}data/")
        for url in ("kit/", *(each["url"] for each in visitor.read("data/")["files"])):
            visitor.get(url)
        if count := play_final(server, phase):
            say(f"{phase.slug}: {count} entries were scored on the private part")


def _admin_url(page: str, competition: Competition) -> str:
    return reverse(f"admin:competition-{page}", args=[competition.slug])
