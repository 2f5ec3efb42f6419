"""The challenge of predicting hidden answers, with a file or with code."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, model_validator

from challenges.contracts.challenge import Challenge, Game, Play, Steps
from challenges.contracts.faults import ChallengeError, EntryFault, EntryRejected
from challenges.contracts.requests import Executed, Job
from challenges.contracts.submission_kind import Entry
from challenges.files.sheet import SheetError
from challenges.kinds.files import DataFiles, check_ending, files_in, handed_in, names_in
from challenges.predictions.task import MAX_MB, MEASURES, SCRIPT, Task
from sandboxing.contract import Limits
from sandboxing.files import walk
from scoring.contract import Measures
from scoring.plugin import SettingsError
from scoring.values import Metric, Outcome

if TYPE_CHECKING:
    from challenges.predictions.answers import Answers

EXAMPLE = Path(__file__).with_name("example")
ANSWERS, TEST, TRIAL = "answers", "test", "trial"  # the names of its datasets, with SCRIPT
LIBRARIES = "scikit-learn"  # the ability of a worker that has the extra
MAIN, OUTPUT = "main.py", "predictions.csv"


class Predictions(Challenge):
    """Predict a column for each id. The hidden answers have a public and a private part."""

    extension = "ml"
    entry = DataFiles()
    metrics = (Metric("score"),)
    examples = tuple(EXAMPLE / f"{name}.csv" for name in ("most_common", "one_feature", "nearest_mean"))
    example_datasets = {ANSWERS: EXAMPLE / ANSWERS}
    uses_seeds = False
    starter_name = "sample_submission"
    local_runner = "formats.ml.local_runners:PredictionsRunner"

    id_column: str = Field(default="id", min_length=1, description="The column that names each row.")
    target_column: str = Field(default="target", min_length=1, description="The column to predict.")
    metric: Literal[tuple(MEASURES)] = Field(default="accuracy", description="The metric.")  # type: ignore[valid-type]
    split_column: str = Field(
        default="", description="The answers' column that says public or private, if any."
    )
    private_share: float = Field(
        default=0.7, gt=0, lt=1, description="With no such column, the private share."
    )
    group_column: str = Field(
        default="", description="The answers' column of groups that stay together, if any."
    )
    positive_label: str = Field(default="", description="Of two labels. Empty means 1, true or yes.")
    other_labels: tuple[str, ...] = Field(default=(), description="Further labels that teams may predict.")
    top_k: int = Field(default=0, ge=0, description="For NDCG, how many of each group count. 0 means all.")
    script_prefers: Literal["higher", "lower"] = Field(default="higher", description="For a scoring script.")
    resamples: int = Field(default=200, ge=0, le=2000, description="For the private board's intervals.")
    runs_code: bool = Field(
        default=False, description="Teams hand in code that predicts, and not its output."
    )
    budget_seconds: float = Field(
        default=600, gt=0, description="The time for an entry's code, or for a script."
    )
    memory_mb: int = Field(
        default=4096, ge=64, description="Their memory, including the files that they write."
    )
    cpus: int = Field(default=1, ge=1, description="Their CPUs.")

    @model_validator(mode="after")
    def _has_distinct_columns(self) -> Self:
        names = [
            each.casefold()
            for each in (self.id_column, self.target_column, self.split_column, self.group_column)
            if each
        ]
        if len(set(names)) < len(names):
            raise ValueError("The id, target, split and group columns must be different columns")
        return self

    @classmethod
    def abilities(cls) -> Collection[str]:
        return [LIBRARIES] if find_spec("sklearn") and find_spec("pyarrow") else []

    def needs(self) -> Collection[str]:
        return [LIBRARIES]

    def check_installed(self) -> None:
        if not self.abilities():
            raise SettingsError(
                "Predictions need scikit-learn and PyArrow. Install Podium with its extra `ml`."
            )

    def configured_metrics(self) -> Sequence[Metric]:
        measure = MEASURES[self.metric]
        better = self.script_prefers if self.metric == SCRIPT else measure.better
        return (Metric("score", better, decimals=5, title=measure.title),)

    def measures(self, measures: Measures) -> Measures:
        return replace(measures, has_final_cases=True)

    def is_repeatable(self) -> bool:
        return False  # an archive has no answers

    def limits(self) -> Limits:
        return Limits(wall_seconds=2 * self.budget_seconds + 3600)  # resampling millions of rows is slow

    def admit(self, entry: Entry) -> None:
        if self.runs_code:
            _main_file(names_in(entry))

    def task(self, seed: str | None) -> Task:
        """Return the task. With no seed for the split, all rows are public."""
        task = Task(**{each.name: getattr(self, each.name) for each in fields(Task) if each.name != "seed"})
        return replace(task, split_column="", private_share=0) if seed is None else replace(task, seed=seed)

    def play(self, game: Game) -> Play:
        """The input `split_seed` draws the split, and `is_final` chooses the private part."""
        from challenges.predictions.answers import PRIVATE, PUBLIC
        from challenges.predictions.predicted import read_predictions

        entry, answers = (yield from handed_in()), self._answers(game)
        content = (yield from self._output(entry, game)) if self.runs_code else entry.content
        try:
            predicted = read_predictions(content, answers)
        except SheetError as error:
            raise EntryFault(
                "The predictions are not in the form of the sample submission.", str(error)
            ) from None
        is_final = game.inputs.get("is_final", False)
        part, count = (PRIVATE, self.resamples) if is_final else (PUBLIC, 0)
        score, *others = yield from self._scores(game, answers, predicted, part, count)
        if score is None:
            raise ChallengeError(f"The metric {self.metric} has no value on these answers.")
        return Outcome(score=score).on_cases({str(index): each for index, each in enumerate(others)})

    def _answers(self, game: Game) -> "Answers":
        from challenges.predictions.answers import Answers

        source = trial_answers(_dataset(game, TRIAL)) if game.trial else _dataset(game, ANSWERS)
        try:
            return Answers.load(source, self.task(None if game.trial else game.inputs.get("split_seed")))
        except SheetError as error:
            raise ChallengeError(f"In the answers: {error}") from None

    def _scores(
        self, game: Game, answers: "Answers", predicted: Any, part: int, count: int
    ) -> Steps[list[float | None]]:
        if self.metric == SCRIPT:
            from challenges.predictions import scripts

            script = next(path for _, path in walk(_dataset(game, SCRIPT))).read_bytes()
            return (yield from scripts.scores(script, answers, predicted, part, count, self._job_limits()))
        from challenges.predictions import metrics

        return [
            metrics.score(answers, predicted, part),
            *(metrics.resampled(answers, predicted, part, count) if count else ()),
        ]

    def _output(self, entry: Entry, game: Game) -> Steps[bytes]:
        """Run the entry's code, and return the predictions that it wrote."""
        files, limits, inputs = files_in(entry), self._job_limits(), TRIAL if game.trial else TEST
        _dataset(game, inputs)
        main = _main_file(list(files))
        done: Executed = yield Job(
            command=f'python3 {MAIN} "$SANDBOX_ROOT/data/{inputs}" "$APP/output/{OUTPUT}"',
            folder="entry",
            files={f"entry/{MAIN if name == main else name}": each for name, each in files.items()},
            runs_entry=True,
            limits=limits,
        )
        check_ending(done, limits, "The entry")
        if OUTPUT not in done.outputs:
            raise EntryFault("The entry wrote no predictions to the path in its second argument.")
        return done.outputs[OUTPUT]

    def _job_limits(self) -> Limits:
        return Limits(
            wall_seconds=self.budget_seconds,
            cpus=self.cpus,
            memory_mb=self.memory_mb,
            processes=256,
            disk_mb=self.memory_mb,
            kept_mb=MAX_MB,
        )


def trial_answers(folder: Path) -> Path:
    """Return the answers that lie beside the trial's inputs. Raises ChallengeError."""
    if found := [path for name, path in walk(folder) if name.lower().startswith(f"{ANSWERS}.")]:
        return found[0]
    raise ChallengeError(f"The dataset {TRIAL} needs a file answers.csv beside its inputs.")


def _dataset(game: Game, name: str) -> Path:
    if name not in (datasets := game.inputs.get("datasets", {})):
        raise ChallengeError(f"The problem has no dataset {name!r}.")
    return Path(datasets[name])


def _main_file(names: Sequence[str]) -> str:
    scripts = [name for name in names if name.lower().endswith(".py") and "/" not in name]
    if len(found := [name for name in scripts if name == MAIN] or scripts) != 1:
        raise EntryRejected(f"Hand in a folder or zip with the script {MAIN} at its top.")
    return found[0]
