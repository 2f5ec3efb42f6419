"""The challenge that plays a Codabench bundle's programs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import Field

from challenges.codabench.manifest import NAME
from challenges.codabench.scores import combined, read_scores
from challenges.codabench.settings import BoardColumn, PhaseRules, Solution
from challenges.codabench.task_run import TaskRun
from challenges.contracts.challenge import Challenge, Game, ImportedCompetition, Play
from challenges.contracts.faults import ScoringFailed
from challenges.contracts.requests import Artifact, Audience
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import ArchiveError
from challenges.files.documents import DocumentError
from challenges.kinds.files import DataFiles, handed_in, names_in
from sandboxing.contract import Limits
from scoring.plugin import SettingsError
from scoring.values import Metric, Outcome

EXAMPLE = Path(__file__).with_name("example")
CODE = (".py", ".pyc", ".pyw", ".pyz", ".so", ".sh", ".r", ".pkl", ".pickle", ".joblib", ".pt", ".pth")
RESERVED = (
    "score",
    "rank",
    "team",
    "team_id",
    "submission",
    "points",
    "house",
    "baseline",
    "division",
    "provisional",
)


class Codabench(Challenge):
    """A bundle's ingestion program runs the entry, and its scoring program scores the predictions."""

    extension = "ml"
    entry = DataFiles()
    metrics = (Metric("score"),)
    examples = (EXAMPLE / "solution",)
    example_datasets = {f"{part}-0": EXAMPLE / part for part in ("scoring_program", "reference_data")}
    package_file = NAME
    places_datasets = True
    uses_seeds = False
    local_runner = "formats.ml.local_runners:BundleRunner"

    budget_seconds: float = Field(default=600, exclude=True)
    columns: tuple[BoardColumn, ...] = Field(
        default=(BoardColumn(key="score"),),
        min_length=1,
        description="The board's columns. The first ranks it.",
    )
    phases: tuple[PhaseRules, ...] = Field(
        default=(PhaseRules(),),
        min_length=1,
        description="For each phase in order, its tasks and their limits.",
    )
    concurrent_tasks: tuple[int, ...] = Field(
        default=(), description="The tasks whose two programs run at once."
    )
    solutions: tuple[Solution, ...] = Field(default=(), description="The entries that the checklist runs.")
    docker_image: str = Field(default="", description="The image that the bundle was written for.")
    memory_mb: int = Field(
        default=4096, ge=64, description="For each program, including the files that it writes."
    )
    cpus: int = Field(default=1, ge=1, description="For each program.")
    shows_scoring_log: bool = Field(
        default=False, description="Teams may read what the scoring program prints."
    )
    withheld_suffixes: tuple[str, ...] = Field(
        default=CODE,
        description="The scoring program gets no such files from an entry, as it could run them.",
    )

    @classmethod
    def import_competition(cls, files: Mapping[str, Path | bytes]) -> ImportedCompetition:
        from challenges.codabench.conversion import Conversion  # slow to import, and seldom needed

        try:
            return Conversion(files).competition()
        except (DocumentError, ArchiveError) as error:
            raise SettingsError(str(error)) from None

    def configured_metrics(self) -> Sequence[Metric]:
        return [
            Metric(
                self._name(each),
                each.better,
                each.decimals,
                is_optional=bool(place),
                title=each.title or each.key,
            )
            for place, each in enumerate(self.columns)
            if not (each.hidden and place)
        ]

    def is_repeatable(self) -> bool:
        return False  # an archive has no datasets

    def limits(self) -> Limits:
        return Limits(wall_seconds=max(3 * each.seconds * len(each.tasks) for each in self.phases) + 60)

    def admit(self, entry: Entry) -> None:
        names_in(entry)

    def play(self, game: Game) -> Play:
        """The input `rules` has the phase's `PhaseRules`. The default is the first phase's."""
        rules: PhaseRules = game.inputs.get("rules", self.phases[0])
        memory = self.memory_mb
        limits = Limits(
            wall_seconds=rules.seconds,
            cpus=self.cpus,
            memory_mb=memory,
            processes=256,
            disk_mb=memory,
            kept_mb=min(memory, 1024),
        )
        audience = Audience.OWNER if self.shows_scoring_log and not rules.hide_output else Audience.ORGANIZER
        entry, by_task = (yield from handed_in()), {}
        for index in rules.tasks:
            judged = yield from TaskRun(
                index=index,
                datasets=game.inputs.get("datasets", {}),
                limits=limits,
                is_concurrent=index in self.concurrent_tasks,
                results_only=rules.results_only,
                withheld=self.withheld_suffixes,
            ).play(entry)
            if judged.log:
                yield Artifact(f"scoring-{index}.log", judged.log.encode(errors="replace"), audience)
            if judged.limit:
                raise ScoringFailed(f"The scoring program passed {limits.describe(judged.limit)}.")
            if judged.code:
                raise ScoringFailed(
                    "The scoring program crashed. Check that the entry has the files that it expects."
                )
            by_task[index] = read_scores(judged.outputs, self.columns)
        yield Artifact("scores.json", json.dumps(by_task).encode())
        values = combined(list(by_task.values()), self.columns)
        return Outcome({self._name(each): values[each.key] for each in self.columns if each.key in values})

    def _name(self, column: BoardColumn) -> str:
        """Return the metric's name: the column's key, unless a board uses that key for something else."""
        is_free = column.key not in RESERVED or (column.key == "score" and column is self.columns[0])
        return column.key if is_free else f"{column.key}_column"
