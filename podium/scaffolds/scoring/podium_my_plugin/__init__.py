from statistics import fmean

from pydantic import Field

from podium.plugin import STANDINGS, Board, Column, Measures, Result, Row, Scoring, Table


class MyPlugin(Scoring):
    """Teams rank by the mean of their latest scores."""

    # Fields are the organizer's settings. They are public.
    latest: int = Field(default=3, ge=1, le=100, description="How many of a team's results count.")

    def tables(self, measures: Measures) -> list[Table]:
        score = measures.of_only_problem()[0]  # this refuses a competition with several problems
        columns = (Column("score", f"Mean {score.label.lower()}", decimals=2), Column("results", "Results"))
        return [Table(STANDINGS, "Standings", columns)]

    def count(self, board: Board, result: Result, measures: Measures) -> None:
        """All that must be remembered goes on the board, as plain data."""
        metric = measures.of_only_problem()[0]
        for seat in result.seats:
            before = board.get(STANDINGS, seat.team)
            scores = [*(before.memory["scores"] if before else ()), seat.metrics[metric.name]][-self.latest :]
            board.put(
                Row(
                    table=STANDINGS,
                    key=seat.team,
                    team=seat.team,
                    submission=seat.submission,
                    order=(-metric.merit(fmean(scores)), seat.submission),  # the smallest ranks first
                    cells={"score": fmean(scores), "results": len(scores)},
                    memory={"scores": scores},
                )
            )
