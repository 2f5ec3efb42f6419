"""The Scoring contract."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scoring.board import Board, Column, Row, Table
from scoring.ledger import Result, Ruling, counting
from scoring.plugin import Plugin, SettingsError
from scoring.values import Metric

STANDINGS = "standings"
"""The table with a row for each team, keyed by team. Every method has it."""

RESULTS = "results"
"""The table with a row for each submission, keyed by its number. Its cells show on that submission."""


@dataclass(frozen=True)
class Measures:
    """What a competition's challenges measure: the metrics of each problem."""

    problems: Mapping[str, Sequence[Metric]]

    def of_only_problem(self, first: str = "") -> list[Metric]:
        """For a method that ranks one problem: its metrics in order, beginning with `first` if named."""
        if len(self.problems) != 1:
            raise SettingsError(f"This scoring ranks exactly one problem, not {len(self.problems)}.")
        [(problem, metrics)] = self.problems.items()
        if first and first not in (names := [metric.name for metric in metrics]):
            raise SettingsError(f"{problem} has no metric {first!r}. It measures: {', '.join(names)}.")
        return sorted(metrics, key=lambda metric: metric.name != first)


class Scoring(Plugin):
    """Adds results up, one at a time, so that a new one costs the same however many came before."""

    @abstractmethod
    def tables(self, measures: Measures) -> Sequence[Table]:
        """The board's tables. Raises SettingsError, with the reason, if these measures do not suit."""

    @abstractmethod
    def count(self, board: Board, result: Result, measures: Measures) -> None:
        """Add one result to the board."""

    def headlines(self, measures: Measures) -> Sequence[Column]:
        """The figures of `board.summary` that are shown above the tables."""
        return ()

    def place(self, result: Result) -> tuple[int, ...]:
        """Results are counted in this order."""
        return (result.number,)

    def is_provisional(self, row: Row, oldest_unfinished: int) -> bool:
        """Whether the row could still change because that submission, or a later one, has no result yet."""
        return False

    def in_order(self, results: Iterable[Result], rulings: Iterable[Ruling]) -> list[Result]:
        """The results that stand, in the order in which they count."""
        return sorted(counting(results, rulings), key=self.place)

    def tally(self, results: Iterable[Result], rulings: Iterable[Ruling], measures: Measures) -> Board:
        """The board that a whole ledger gives."""
        board = Board()
        for result in self.in_order(results, rulings):
            self.count(board, result, measures)
        return board
