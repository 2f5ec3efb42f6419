"""The Scoring contract."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from scoring import subtotals
from scoring.board import Board, Column, Row, Table
from scoring.ledger import Result, Ruling, counting
from scoring.placing import Placing
from scoring.plugin import Plugin, SettingsError
from scoring.values import Metric

STANDINGS = "standings"
"""The table with a row for each team, keyed by team unless it is grouped. Every method has it."""

RESULTS = "results"
"""The table with a row for each submission, keyed by its number. Its cells show on that submission."""

HISTORY = "history"
"""The rows that a team's page draws as a line, in their order. Cells may give a `match` and a `change`."""

RECORDS = "records"
"""A row for each result that set the record, keyed by its number. `scoring.records` writes them."""

FINAL = "final"
"""The table of a method's last word, keyed by team. It exists once the organizer has published it."""


class CaseCounts(NamedTuple):
    """How many cases make a whole result."""

    live: int = 0
    final: int = 0


@dataclass(frozen=True)
class Measures:
    """What a competition's challenges measure: the metrics of each problem."""

    problems: Mapping[str, Sequence[Metric]]
    seats: int = 1  # the most that play one game
    previous: Mapping[int, int] = field(default_factory=dict)  # see `Scoring.looks_back`
    cases: CaseCounts | None = None  # where the problem is played on cases
    has_claims: bool = False  # each result has a division, and may not be ranked outside it
    lower_seat_wins_ties: tuple[str, ...] = ()  # the problems whose challenge has no draws
    house: tuple[int, ...] = ()  # the teams that are house bots, and so take no place

    @property
    def final_cases(self) -> int:
        return self.cases.final if self.cases else 0

    def placing(self, problem: str) -> Placing:
        return Placing(self.problems[problem], problem in self.lower_seat_wins_ties)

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

    looks_back: ClassVar[bool] = False
    """Whether its measures should have each team's rank in the phase before."""

    changes: ClassVar[Mapping[str, str]] = {}
    """By version, what it counts differently from the one before. Organizers and `podium verify` show it."""

    @abstractmethod
    def tables(self, measures: Measures) -> Sequence[Table]:
        """The board's tables. Raises SettingsError, with the reason, if these measures do not suit."""

    @abstractmethod
    def count(self, board: Board, result: Result, measures: Measures) -> None:
        """Add one result to the board."""

    def count_subtotal(self, board: Board, subtotal: subtotals.Subtotal, measures: Measures) -> None:
        """Another of an entry's cases is in. By default they count as one result, once the last is in."""
        if subtotal.missing:
            subtotals.hide(board, subtotal)
        else:
            self.count(board, subtotal.result, measures)

    def headlines(self, measures: Measures) -> Sequence[Column]:
        """The figures of `board.summary` that are shown above the tables."""
        return ()

    def place(self, result: Result) -> tuple[int, ...]:
        """Results are counted in this order."""
        return (result.number,)

    def commutes(self, board: Board, result: Result) -> bool:
        """Whether counting a result that came late gives the same board as counting it in its place.

        If not, the whole board is counted again.
        """
        return False

    def strength(self, standing: Row | None) -> float:
        """How strong a team with this row in the standings, or none yet, is taken to be in a draw."""
        return -standing.order[0] if standing else 0

    def changes_since(self, version: str) -> list[str]:
        """Those of `changes` that came after that version."""
        versions = list(self.changes)
        return [
            self.changes[each]
            for each in versions[versions.index(version) + 1 if version in versions else 0 :]
        ]

    def least_for_a_title(self) -> int:
        """A division with fewer qualified teams than this is provisional."""
        return 0

    def history(self) -> Column | None:
        """The cell that a team's page draws, if `count` puts rows into HISTORY."""
        return None

    def record(self, measures: Measures) -> Column | None:
        """What the record is of, if `count` puts rows into RECORDS."""
        return None

    def final_table(self, measures: Measures) -> Table | None:
        """The table that `final` fills, if the method has a final."""
        return None

    def final(self, results: Sequence[Result], measures: Measures) -> Iterable[Row]:
        """The rows of FINAL, from all the results that stand, in their order."""
        return ()

    def is_provisional(self, row: Row, oldest_unfinished: int) -> bool:
        """Whether the row could still change because that submission, or a later one, has no result yet."""
        return False

    def in_order(self, results: Iterable[Result], rulings: Iterable[Ruling]) -> list[Result]:
        """The results that stand, in the order in which they count."""
        return sorted(counting(results, rulings), key=self.place)

    def take(self, board: Board, result: Result, measures: Measures) -> None:
        """Pass a result of the ledger on. One for the final never reaches the live board."""
        if not result.is_case:
            self.count(board, result, measures)
        elif measures.cases and not result.is_final:
            subtotal = subtotals.add(board, result, measures.of_only_problem(), measures.cases.live)
            self.count_subtotal(board, subtotal, measures)

    def tally(
        self,
        results: Iterable[Result],
        rulings: Iterable[Ruling],
        measures: Measures,
        with_final: bool = False,
    ) -> Board:
        """The board that a whole ledger gives."""
        board, standing = Board(), self.in_order(results, rulings)
        for result in standing:
            self.take(board, result, measures)
        for row in self.final(standing, measures) if with_final else ():
            board.put(row)
        return board
