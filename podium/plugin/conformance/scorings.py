"""The conformance checks of a scoring."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from challenges.runtime.driver import MAX_METRIC
from competitions.plugins.plugin_set import measures_of
from podium.plugin.conformance.check import Breach, Subject, require
from podium.plugin.conformance.ledgers import ledger, random_values, teams_of
from scoring.board import Board, Row
from scoring.contract import STANDINGS, CaseCounts, Measures, Scoring
from scoring.ledger import Division
from scoring.plugin import SettingsError
from scoring.values import Metric

EXTREMES = (0, 0.0, -1, 1e-300, MAX_METRIC, -MAX_METRIC)
OPPOSITE: dict[str, Any] = {"higher": "lower", "lower": "higher"}


class ScoringSubject(Subject[Scoring]):
    @cached_property
    def measures(self) -> dict[str, Measures]:
        """Return the measures that the scoring accepts, keyed by a description."""
        accepted, refusal = {}, None
        for name, measures in self._offered():
            try:
                tables = self.plugin.tables(measures)
            except SettingsError as error:
                refusal = error
            except Exception as error:
                raise Breach(f"For {name}, tables() raises {error!r}. Refuse with SettingsError.") from error
            else:
                require(STANDINGS in [each.key for each in tables], "It has no table with the key STANDINGS.")
                if not measures.has_claims or all(table.is_grouped for table in tables):
                    accepted[name] = measures
        require(accepted, f"It refuses every challenge that it was tried with. {refusal}")
        return accepted

    def _offered(self) -> Iterator[tuple[str, Measures]]:
        for name, challenge in self.partners.items():
            measures = measures_of({name: challenge})
            yield name, (measures := replace(measures, cases=measures.cases and CaseCounts(3, 2)))
            if not measures.has_claims:  # the metrics of claims are fixed
                reversed_metrics = [replace(each, better=OPPOSITE[each.better]) for each in challenge.metrics]
                yield (
                    f"{name} with its metrics reversed",
                    replace(measures, problems={name: reversed_metrics}),
                )
            if not (measures.has_claims or measures.cases):
                yield f"{name} twice", measures_of(dict.fromkeys(("one", "other"), challenge))
            if challenge.package_file:
                yield f"{name} with final cases", replace(measures, has_final_cases=True)


def it_accepts_a_challenge_or_says_why_not(subject: ScoringSubject) -> None:
    assert subject.measures


def its_rows_fill_its_tables(subject: ScoringSubject) -> None:
    scoring = subject.plugin
    for name, measures in subject.measures.items():
        results = ledger(measures, random_values())
        board = scoring.tally(results, (), measures, with_final=True)
        require(board.ranked(STANDINGS), f"For {name}, no row gets into the standings.")
        seats = {(seat.team, seat.submission) for result in results for seat in result.seats}
        for table in filter(None, (*scoring.tables(measures), scoring.final_table(measures))):
            for row in board.ranked(table.key):
                missing = [column.key for column in table.columns if column.key not in row.cells]
                require(not missing, f"For {name}, a row of {table.key} has no cell {missing[:1]}.")
                is_own = (row.team, row.submission) in seats
                require(is_own, f"A row of {table.key} names a submission that is not its team's.")


def the_same_ledger_gives_the_same_board(subject: ScoringSubject) -> None:
    for name, measures in subject.measures.items():
        first, second = (_tally(subject.plugin, measures) for _ in range(2))
        _compare(first, second, f"For {name}, counting the ledger again")


def a_stored_board_goes_on_like_one_in_memory(subject: ScoringSubject) -> None:
    """A server stores the board as JSON between results, and loads only the rows that are asked for."""
    scoring = subject.plugin
    for name, measures in subject.measures.items():
        results, stored = ledger(measures, random_values()), _StoredBoard()
        for result in scoring.in_order(results, ()):
            scoring.take(stored, result, measures)
            scoring.finish(stored, measures)
            stored.save()
        stored.rows = {key: _row(text) for key, text in stored.saved.items()}
        in_memory = scoring.tally(results, (), measures)
        _compare(in_memory, stored, f"For {name}, storing the board after each result")


def a_late_result_commutes_if_it_says_so(subject: ScoringSubject) -> None:
    scoring = subject.plugin
    for name, measures in subject.measures.items():
        results, board = ledger(measures, random_values()), Board()
        for count, result in enumerate(results, 1):
            is_late = scoring.place(result) < max(map(scoring.place, results[:count]))
            commutes = is_late and scoring.commutes(board, result)
            scoring.take(board, result, measures)
            scoring.finish(board, measures)
            if is_late:
                in_place = scoring.tally(results[:count], (), measures)
                _compare(in_place, board if commutes else in_place, f"For {name}, counting a result late")
                board = in_place


def better_results_never_rank_lower(subject: ScoringSubject) -> None:
    for name, measures in subject.measures.items():
        last = teams_of(measures)[-1]

        def value(team: int, metric: Metric, last: int = last) -> float:
            merit = 90 if team == 1 else 10 if team == last else 50
            return merit if metric.better == "higher" else 100 - merit

        board = subject.plugin.tally(ledger(measures, value, in_turn=True), (), measures)
        teams = [row.team for row in board.ranked(STANDINGS) if row.team in (1, last)]
        if teams[:1] == [last]:
            raise Breach(f"For {name}, the team worst in every result outranks the best. Use metric.merit().")


def it_survives_extreme_scores(subject: ScoringSubject) -> None:
    for name, measures in subject.measures.items():
        for values in ((0,), (7,), EXTREMES):
            try:
                _plain(_tally(subject.plugin, measures, values))
            except Exception as error:
                raise Breach(f"For {name}, with scores out of {values}: {error!r}.") from error


class _StoredBoard(Board):
    def __init__(self) -> None:
        super().__init__()
        self.saved: dict[tuple[str, int], str] = {}

    def get(self, table: str, key: int) -> Row | None:
        saved = self.saved.get((table, key))
        return super().get(table, key) or (_row(saved) if saved else None)

    def ranked(self, table: str) -> list[Row]:
        self.rows = {key: _row(text) for key, text in self.saved.items() if key[0] == table} | self.rows
        return super().ranked(table)

    def save(self) -> None:
        self.saved |= {key: _json(vars(row)) for key, row in self.rows.items()}
        self.rows, self.summary = {}, json.loads(_json(self.summary))


def _tally(scoring: Scoring, measures: Measures, values: Sequence[float] = ()) -> Board:
    return scoring.tally(ledger(measures, random_values(values)), (), measures, with_final=True)


def _row(text: str) -> Row:
    fields = json.loads(text)
    division = fields["division"] and Division(*fields["division"])
    return Row(**fields | {"order": tuple(fields["order"]), "division": division})


def _json(value: object) -> str:
    try:
        return json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Breach(f"A board must be plain data with finite numbers. {error}") from None


def _plain(board: Board) -> dict[str, Any]:
    rows = {f"the row {key} of {table}": vars(row) for (table, key), row in board.rows.items()}
    return dict(json.loads(_json({"the summary": board.summary, **rows})))


def _compare(expected: Board, other: Board, how: str) -> None:
    one, two = _plain(expected), _plain(other)
    for part in one | two:
        before, after = one.get(part), two.get(part)
        require(before == after, f"{how} changes {part}: from {before} to {after}.")


CHECKS = (
    it_accepts_a_challenge_or_says_why_not,
    its_rows_fill_its_tables,
    the_same_ledger_gives_the_same_board,
    a_stored_board_goes_on_like_one_in_memory,
    a_late_result_commutes_if_it_says_so,
    better_results_never_rank_lower,
    it_survives_extreme_scores,
)
