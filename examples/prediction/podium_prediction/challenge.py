"""The challenge. Each split is a case, so its labels are uploaded by the organizer and stay on the server."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean

from podium.plugin import (
    Ask,
    Case,
    CaseChallenge,
    CaseError,
    EntryFault,
    Game,
    Metric,
    Outcome,
    Play,
    SheetError,
    Split,
)
from podium_prediction.column import LARGEST, Cell, key_of, read_column, refuse
from podium_prediction.kind import PredictionFile

HERE = Path(__file__).parent
QUESTIONS = "test.csv"
LABELS = "hidden/labels.csv"


class Prediction(CaseChallenge):
    """Predict a number for each row of test.csv."""

    version = "2"
    entry = PredictionFile()
    metrics = (
        Metric("RMSE", better="lower", decimals=4, over_cases="mean"),
        Metric("MAE", better="lower", decimals=4, over_cases="mean"),
    )
    cases = HERE / "cases"
    examples = (HERE / "examples" / "mean.csv", HERE / "examples" / "linear.csv")
    rules = HERE / "rules.md"

    def check_case(self, case: Case) -> None:
        asked, labels = _read(case, QUESTIONS, None), _read(case, LABELS, "label")
        if stray := next((cell for key, cell in labels.items() if key not in asked), None):
            raise CaseError(f"Row {stray.row} of {LABELS}: the id {stray.id!r} is not in {QUESTIONS}.")

    def checked(self, cases: Iterable[Case]) -> Iterator[Case]:
        """A label that teams get, or can tune for, must not make the final too."""
        splits: dict[str, Split] = {}
        for case in super().checked(cases):
            for key, cell in _read(case, LABELS, "label").items():
                if splits.setdefault(key, case.split) is not case.split:
                    raise CaseError(f"The id {cell.id!r} has a label in both {splits[key]} and {case.split}.")
            yield case

    def play(self, game: Game) -> Play:
        assert game.case
        asked, labels = _read(game.case, QUESTIONS, None), _read(game.case, LABELS, "label")
        given = {key_of(cell.id): cell for cell in (yield Ask("predictions", expect=list[Cell]))}
        extra = (cell for key, cell in given.items() if key not in asked)
        missing = (cell for key, cell in asked.items() if key not in given)
        try:
            refuse(
                [f"Row {cell.row}: the id {cell.id!r} is not in {QUESTIONS}." for cell in extra]
                + [f"The id {cell.id!r}, of row {cell.row} in {QUESTIONS}, is missing." for cell in missing]
            )
        except SheetError as error:
            raise EntryFault(f"The file must have one row for each id of {QUESTIONS}.", str(error)) from None
        errors = [min(abs(given[key].value - label.value), 2 * LARGEST) for key, label in labels.items()]
        return Outcome(RMSE=math.sqrt(fmean(error * error for error in errors)), MAE=fmean(errors))


def _read(case: Case, name: str, column: str | None) -> dict[str, Cell]:
    if name not in case.files:
        raise CaseError(f"It has no {name}.")
    try:
        return read_column(case.files[name], column)
    except SheetError as error:
        raise CaseError(f"In {name}: {error}") from None
