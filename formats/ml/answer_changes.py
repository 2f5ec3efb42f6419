"""Gives a prediction problem its answers and their settings, in one step."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
from challenges.files.sheet import SheetError
from challenges.predictions.challenge import ANSWERS, TEST, TRIAL, Predictions
from challenges.predictions.task import MAX_MB
from competitions.judging.provisioning import folder_of
from competitions.models import Competition, Problem
from competitions.setup import resource_changes, resources
from formats.ml.prediction_problems import AUDIENCES, PredictionProblem
from sandboxing.contract import MB
from sandboxing.files import walk
from scoring.plugin import SettingsError

DATA = "data"
MAX_OTHER_LABELS = 1000
MIN_LEAKED_ROWS = 20  # fewer could agree by chance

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
    tables = {name: files.get(name) or _stored_tables(own, name) for name in (ANSWERS, DATA, TEST, TRIAL)}
    drops_example = own.is_example and ANSWERS in files
    tables[DATA] = files.get(DATA, {}) if drops_example else tables[DATA]
    _check_for_leaks(tables, challenge)
    if challenge.task(None).takes in ("labels", "probabilities") and tables[DATA]:
        taught, asked = (_labels_in(tables[name], challenge.target_column) for name in (DATA, ANSWERS))
        others = taught.union(challenge.other_labels if not files.keys() & {DATA, ANSWERS} else ()) - asked
        if len(others) <= MAX_OTHER_LABELS:
            challenge = challenge.model_copy(update={"other_labels": tuple(sorted(others))})
    stored = [
        resources.store_dataset(name, AUDIENCES.get(name, ["public"])[0], each, name)
        for name, each in files.items()
    ]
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
    files: dict[str, bytes] = {}
    for name, content in uploads:
        try:
            is_folder = name.lower().endswith(".zip") and dataset != ANSWERS
            files |= dict(Archive(content, LARGE_ARCHIVE).items()) if is_folder else {name: content}
        except ArchiveError as error:
            raise SettingsError(f"In {name}: {error}") from None
    return files


def _stored_tables(own: PredictionProblem, name: str) -> dict[str, bytes]:
    """Return as many of a stored dataset's tables as fit into the size limit of one."""
    tables, room = {}, MAX_MB * MB
    for inner, path in walk(folder_of(own.datasets[name])) if name in own.datasets else ():
        if (name == ANSWERS or _is_table(inner)) and (size := path.stat().st_size) <= room:
            tables[inner], room = path.read_bytes(), room - size
    return tables


def _is_table(name: str) -> bool:
    from challenges.predictions.tables import TABLE_SUFFIXES

    return name.lower().endswith((*TABLE_SUFFIXES, ".zip"))


def _check_for_leaks(datasets: Mapping[str, Mapping[str, bytes]], challenge: Predictions) -> None:
    """Raise SettingsError if a table that teams or their code would get has the answers."""
    from challenges.predictions import cells
    from challenges.predictions.answers import read_columns

    columns = [challenge.id_column, challenge.target_column]
    given = [
        each
        for dataset in datasets.keys() - {ANSWERS}
        for each in datasets[dataset].items()
        if _is_table(each[0])
    ]
    for (name, content), answers in itertools.product(given, datasets[ANSWERS].values()):
        with suppress(SheetError):
            (ids, targets), (known, truth) = (
                read_columns(each, columns).cells for each in (content, answers)
            )
            places = cells.places(ids, known)
            shared = cells.keys(targets.filter(places >= 0))
            is_many = len(shared) >= min(MIN_LEAKED_ROWS, len(known)) and len(shared.unique()) > 1
            if is_many and shared.equals(cells.keys(truth.take(places[places >= 0]))):
                raise SettingsError(
                    f"{name} has the answers, in its column {columns[1]}. Take that column out."
                )


def _labels_in(files: Mapping[str, bytes], column: str) -> set[str]:
    """Return the labels in any tables. A team may well predict one that is not among the answers."""
    from challenges.predictions.answers import read_columns

    labels = set()
    for name, content in files.items():
        with suppress(SheetError):
            if _is_table(name) and "sample" not in name.lower():
                labels.update(read_columns(content, [column]).cells[0].unique().to_pylist())
    return labels
