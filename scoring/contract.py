"""The Scoring contract."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from scoring import subtotals
from scoring.board import Board, Cell, Column, Row, Table
from scoring.ledger import Result, Ruling, counting
from scoring.placing import Placing
from scoring.plugin import Plugin, SettingsError
from scoring.values import Metric

STANDINGS = "standings"
"""The table with a row for each team, keyed by team unless it is grouped. Every scoring has it."""

RESULTS = "results"
"""The table with a row for each submission, keyed by its number. Its cells show on that submission."""

HISTORY = "history"
"""The key of the table that a team's page draws as a line. A row may have the cells `match` and `change`."""

RECORDS = "records"
"""A row for each result that set the record, keyed by its number. `scoring.records` writes them."""

FINAL = "final"
"""The table with the final ranking, keyed by team. It exists once the organizer has published it."""


class CaseCounts(NamedTuple):
    """The number of cases in a complete result, on the live board and in the final."""

    live: int = 0
    final: int = 0


@dataclass(frozen=True)
class Measures:
    """What a competition's challenges measure: the metrics of each problem."""

    problems: Mapping[str, Sequence[Metric]]
    seats: int = 1  # the maximum number of seats in one game
    previous: Mapping[int, int] = field(default_factory=dict)  # see `Scoring.looks_back`
    cases: CaseCounts | None = None  # where the problem is played on cases
    has_claims: bool = False  # each result has a division, and may not be ranked outside it
    lower_seat_wins_ties: tuple[str, ...] = ()  # the problems whose challenge has no draws
    house: tuple[int, ...] = ()  # house bots and guests, which take no place and set no record
    started_at: float = 0  # when the phase started, as in `Result.entered_at`
    has_final_cases: bool = False  # a final plays each entry in one run, on cases that were kept back
    schedule: Plugin | None = None  # the phase's
    format_data: Mapping[str, Any] = field(default_factory=dict)  # JSON from extensions, such as a draw

    @property
    def final_cases(self) -> int:
        return self.cases.final if self.cases else 0

    def placing(self, problem: str) -> Placing:
        return Placing(self.problems[problem], problem in self.lower_seat_wins_ties)

    def of_only_problem(self, first: str = "") -> list[Metric]:
        """Return the metrics, with `first` in front. Raises SettingsError unless there is one problem."""
        if len(self.problems) != 1:
            raise SettingsError(f"This scoring ranks exactly one problem, not {len(self.problems)}.")
        [(problem, metrics)] = self.problems.items()
        if first and first not in (names := [metric.name for metric in metrics]):
            raise SettingsError(f"{problem} has no metric {first!r}. It measures: {', '.join(names)}.")
        return sorted(metrics, key=lambda metric: metric.name != first)


class Scoring(Plugin):
    """Turns results into a board, one at a time, so that a new result never costs more than earlier ones."""

    looks_back: ClassVar[bool] = False
    """Whether `Measures.previous` should hold each team's rank in the previous phase."""

    changes: ClassVar[Mapping[str, str]] = {}
    """What each version changed in how results count. Shown to organizers and by `podium verify`."""

    targets: ClassVar[Sequence[str]] = ()
    """The keys of the headlines that tell teams what to aim for. They are hidden once the phase is closed."""

    @abstractmethod
    def tables(self, measures: Measures) -> Sequence[Table]:
        """Return the board's tables. Raises SettingsError if the scoring cannot rank these measures."""

    @abstractmethod
    def count(self, board: Board, result: Result, measures: Measures) -> None:
        """Add one result to the board."""

    def count_subtotal(self, board: Board, subtotal: subtotals.Subtotal, measures: Measures) -> None:
        """Count an entry's total so far. By default, nothing counts until all its cases have a result."""
        if subtotal.missing:
            subtotals.hide(board, subtotal)
        else:
            self.count(board, subtotal.result, measures)

    def finish(self, board: Board, measures: Measures) -> None:
        """Complete the board after one or more calls of `count`. Do here what changes many rows at once."""

    def entries(self, standing: Row) -> Iterable[int]:
        """Return the submissions behind a team's standing: one, one for each problem, or its best few."""
        return (standing.submission,)

    def final_entries(self) -> int:
        """Return a team's number of final entries for each problem. `entries` has the defaults."""
        return 1

    def headlines(self, measures: Measures) -> Sequence[Column]:
        """Return the figures to show above the tables. Their keys name values of `headline_values`."""
        return ()

    def headline_values(self, summary: Mapping[str, Cell], measures: Measures) -> Mapping[str, Cell]:
        """Return the headlines' values, given `board.summary`. That is empty before the first result."""
        return summary

    def place(self, result: Result) -> tuple[int, ...]:
        """Return the sort key that decides the order in which results are counted."""
        return (result.number,)

    def commutes(self, board: Board, result: Result) -> bool:
        """Return whether counting a late result now gives the same board as counting it in order.

        If not, the whole board is counted again.
        """
        return False

    def strength(self, standing: Row | None) -> float:
        """Return a team's strength for drawing matches, from its standings row (None if it has no row)."""
        return -standing.order[0] if standing else 0

    def changes_since(self, version: str) -> list[str]:
        """Return the descriptions in `changes` of all versions after `version`."""
        versions = list(self.changes)
        start = versions.index(version) + 1 if version in versions else 0
        return [self.changes[later] for later in versions[start:]]

    def least_for_a_title(self) -> int:
        """Return how many qualified teams a division needs. With fewer, it is provisional."""
        return 0

    def history(self) -> Column | None:
        """Return the column that a team's page plots, if `count` puts rows into HISTORY."""
        return None

    def record(self, measures: Measures) -> Column | None:
        """Return the column that the record is measured in, if `count` puts rows into RECORDS."""
        return None

    def final_table(self, measures: Measures) -> Table | None:
        """Return the table that `final` fills, or None if the scoring has no final."""
        return None

    def final(self, results: Sequence[Result], measures: Measures) -> Iterable[Row]:
        """Return the rows of FINAL, given all the results that count, in order."""
        return ()

    def is_provisional(self, row: Row, oldest_unfinished: int) -> bool:
        """Return whether the row could change when submission `oldest_unfinished` or a later one ends."""
        return False

    def in_order(self, results: Iterable[Result], rulings: Iterable[Ruling]) -> list[Result]:
        """Return the results that count after the rulings, in counting order."""
        return sorted(counting(results, rulings), key=self.place)

    def take(self, board: Board, result: Result, measures: Measures) -> None:
        """Pass a result to `count` or `count_subtotal`. A run of the final never reaches the live board."""
        if result.is_final:
            return
        if not result.is_case:
            self.count(board, result, measures)
        elif measures.cases:
            subtotal = subtotals.add(board, result, measures.of_only_problem(), measures.cases.live)
            self.count_subtotal(board, subtotal, measures)

    def tally(
        self,
        results: Iterable[Result],
        rulings: Iterable[Ruling],
        measures: Measures,
        with_final: bool = False,
    ) -> Board:
        """Compute the board from a whole ledger."""
        board, counted = Board(), self.in_order(results, rulings)
        for result in counted:
            self.take(board, result, measures)
        self.finish(board, measures)
        for row in self.final(counted, measures) if with_final else ():
            board.put(row)
        return board
