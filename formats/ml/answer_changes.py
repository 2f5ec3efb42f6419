"""Gives a prediction problem its answers and their settings, in one step."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
from challenges.files.sheet import SheetError
from challenges.predictions.challenge import ANSWERS, TEST, TRIAL, Predictions
from challenges.predictions.task import SCRIPT
from challenges.resources.provision import DatasetAudience
from competitions.models import Competition, Problem
from competitions.setup import resource_changes, resources
from formats.ml.prediction_problems import PredictionProblem
from scoring.plugin import SettingsError

DATA = "data"
AUDIENCES = {ANSWERS: "hidden", SCRIPT: "hidden", TEST: "entries", TRIAL: "public", DATA: "public"}
MAX_OTHER_LABELS = 1000

Upload = tuple[str, bytes]  # a file's name and content


def set_answers(
    own: PredictionProblem,
    settings: Mapping[str, Any],
    uploads: Mapping[str, Sequence[Upload]],
    announcement: str = "",
) -> str:
    """Change the settings, replace the datasets that have uploads, and summarize. Raises SettingsError."""
    problem = own.problem
    challenge = Predictions.configured({**problem.settings, **settings})
    files = {name: _files(name, each) for name, each in uploads.items() if each}
    if any(
        each in files.get(ANSWERS, {}).values()
        for name in (DATA, TEST, TRIAL)
        for each in files.get(name, {}).values()
    ):
        raise SettingsError("The answers are among the files that teams would get. Leave them out there.")
    if challenge.task(None).takes in ("labels", "probabilities") and ANSWERS in files and DATA in files:
        others = _training_labels(files[DATA], challenge.target_column) - _training_labels(
            files[ANSWERS], challenge.target_column
        )
        if len(others) <= MAX_OTHER_LABELS:
            challenge = challenge.model_copy(update={"other_labels": tuple(sorted(others))})
    stored = [
        resources.store_dataset(name, DatasetAudience(AUDIENCES[name]), each, name)
        for name, each in files.items()
    ]
    drops_example = own.is_example and ANSWERS in files
    with resource_changes.changing(problem.competition, announcement):
        if drops_example:
            problem.datasets.filter(name=DATA).delete()
        Problem.objects.filter(pk=problem.pk).update(settings=challenge.settings())
        resources.attach(problem, stored)
        current = PredictionProblem(Problem.objects.get(pk=problem.pk), challenge)
        if current.missing:
            raise SettingsError(f"These settings also need a file for: {', '.join(current.missing)}.")
        if "trial" in (schedule := problem.competition.schedule_settings):
            changed = schedule | {"trial": challenge.runs_code and TRIAL in current.datasets}
            Competition.objects.filter(pk=problem.competition_id).update(schedule_settings=changed)
    return f"Saved the answers of {problem}: {len(current.answers.ids):,} rows, scored by {challenge.metric}."


def _files(dataset: str, uploads: Sequence[Upload]) -> dict[str, bytes]:
    files = {}
    for name, content in uploads:
        try:
            is_folder = name.lower().endswith(".zip") and dataset != ANSWERS
            files |= dict(Archive(content, LARGE_ARCHIVE).items()) if is_folder else {name: content}
        except ArchiveError as error:
            raise SettingsError(f"In {name}: {error}") from None
    return files


def _training_labels(files: Mapping[str, bytes], column: str) -> set[str]:
    """Return the labels in any tables. A team may well predict one that is not among the answers."""
    from challenges.predictions.answers import read_columns
    from challenges.predictions.tables import TABLE_SUFFIXES

    labels = set()
    for name, content in files.items():
        with suppress(SheetError):
            if name.lower().endswith((*TABLE_SUFFIXES, ".zip")) and "sample" not in name.lower():
                labels.update(read_columns(content, [column]).cells[0].unique().to_pylist())
    return labels
