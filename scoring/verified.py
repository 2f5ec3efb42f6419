"""Ranks only verified claims, and only against claims in the same division."""

import hashlib
from collections.abc import Sequence

from scoring.board import Board, Column, Row, Table
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.ledger import Result
from scoring.plugin import SettingsError

NOTE = (
    "Each group is a board of its own, and nothing is compared across groups. "
    "An entrant with only unverified claims has no rank. Disputed and withdrawn claims do not count."
)


class Verified(Scoring):
    """Within each comparable group, entrants rank by distinct briefs verified, then by criteria passed."""

    version = "2"
    changes = {"2": "Each row names its briefs. No rank changes."}

    def tables(self, measures: Measures) -> Sequence[Table]:
        measures.of_only_problem()
        if not measures.has_claims:
            raise SettingsError("This scoring needs a challenge that takes claims.")
        columns = (
            Column("briefs", "Briefs verified"),
            Column("criteria", "Criteria passed"),
            Column("unverified", "Unverified claims"),
        )
        return [Table(STANDINGS, "Standings", columns, NOTE, links_to="team", is_grouped=True)]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        [seat], (criteria, *_) = result.seats, measures.of_only_problem()
        if seat.division is None:  # it is kept, but not ranked
            return
        key = int.from_bytes(hashlib.sha256(f"{seat.team} {seat.division.key}".encode()).digest()[:7])
        old = board.get(STANDINGS, key)
        briefs = dict(old.memory["briefs"]) if old else {}  # the most criteria passed, by brief
        unverified, reached = (old.memory["unverified"], old.submission) if old else (0, seat.submission)
        subjects = {seat.subject, *(old.memory["subjects"] if old else ())}
        if not seat.is_verified:
            unverified += 1
        elif seat.metrics[criteria.name] > briefs.get(seat.subject, -1):
            briefs[seat.subject], reached = seat.metrics[criteria.name], seat.submission
        row = Row(
            table=STANDINGS,
            key=key,
            team=seat.team,
            submission=reached,
            order=(-len(briefs), -sum(briefs.values()), reached),
            cells={
                "briefs": len(briefs),
                "criteria": sum(briefs.values()),
                "unverified": unverified,
                "subjects": ", ".join(sorted(subjects)),
            },
            memory={"briefs": briefs, "unverified": unverified, "subjects": sorted(subjects)},
            division=seat.division,
            is_qualified=bool(briefs),
        )
        board.put(row)

    def place(self, result: Result) -> tuple[int, ...]:
        return (result.seats[0].submission,)
