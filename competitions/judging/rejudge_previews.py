"""Lists what a rejudge would change in the results and on the board, as plain data that can be stored."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.db import transaction

from competitions import extensions, jobs
from competitions.boards import board_store
from competitions.judging import rejudging
from competitions.models import BackgroundJob, Batch, Competition, Run, Seat
from competitions.refusal import Refusal
from scoring.board import Row
from scoring.ledger import Result
from scoring.standings import Standings
from scoring.values import Status


def preview(batch: Batch) -> dict[str, Any] | BackgroundJob:
    """Return what the batch would change, or else the unfinished or failed job that computes that.

    A large phase's preview is computed again only if its runs, the rulings or the scoring change.
    """
    competition = batch.phase.competition
    if not batch.phase.results.all()[settings.PODIUM_SMALL_BOARD_RESULTS :].exists():
        return _changes(batch)
    version = (
        batch.runs.filter(state=Run.State.DONE).count(),
        competition.rulings.count(),
        batch.phase.plugins.scoring,
    )
    job = jobs.request(competition, f"Preview of {batch}", changes_as_json, batch.pk, version=version)
    return json.loads(job.output) if job.state == BackgroundJob.State.DONE else job


def changes_as_json(competition: Competition, batch_id: int) -> bytes:
    return json.dumps(_changes(Batch.objects.get(pk=batch_id, phase__competition=competition))).encode()


@transaction.atomic
def apply(batch: Batch, author_id: int) -> None:
    """Apply the rejudge, and store what it changed. Raises Refusal if it is unfinished or not open."""
    rejudging.lock_finished(batch)
    if isinstance(changes := preview(batch), BackgroundJob):
        raise Refusal(
            "round_unfinished", "Its preview is out of date. Wait for the new one, and apply it then."
        )
    rejudging.apply(batch, author_id, changes)


def _changes(batch: Batch) -> dict[str, Any]:
    proposals = list(rejudging.proposals(batch))
    proposed = [result.as_value() for _, result in proposals if result]
    before, after = (
        board_store().standings(batch.phase, each) for each in jobs.with_progress([(), proposed], 2)
    )
    old = {each.table.key: each for each in before}
    names = {team.pk: str(team) for team in batch.phase.competition.teams.all()}
    return {
        "version": 1,
        "played": len(proposals),
        "consequences": consequences(batch, proposed),
        "results": [line for run, _ in proposals for line in _differences(run)],
        "tables": [_table(old.get(new.table.key, Standings(new.table, [])), new, names) for new in after],
    }


def consequences(batch: Batch, proposed: Sequence[Result] | None = None) -> list[str]:
    """Return what extensions would do about the batch's results, such as playing later matches again."""
    if proposed is None:
        proposed = [result.as_value() for _, result in rejudging.proposals(batch) if result]
    applying = extensions.of(batch.phase.competition)
    return [line for each in applying for line in each.consequences(batch.phase, proposed, ())]


def _differences(run: Run) -> Iterator[dict[str, Any]]:
    old = run.original
    for seat in run.seats.all():
        old_seat = old.seats.all()[seat.index] if old else None
        # For a case, compare only the score. Its other metrics may be times, which always differ.
        compared = list(seat.metrics)[: 1 if run.input else None]
        changed = [name for name in compared if old_seat and old_seat.metrics.get(name) != seat.metrics[name]]
        if old and old_seat and not changed and (old.status, old.grade) == (run.status, run.grade):
            continue
        other = changed[0] if old_seat and changed and old_seat.score == seat.score else None
        if old or run.status != Status.SUCCEEDED or seat.score is not None:
            what = old.title if old and (old.match or old.cause_id) else str(seat.submission)
            yield {
                "run": run.pk,
                "what": f"{what}, {f'case {run.input}' if run.input else f'{run.purpose} run'}",
                "team": str(seat.submission.team),
                "before": _outcome(old, old_seat, other) if old and old_seat else None,
                "after": _outcome(run, seat, other),
            }


def _outcome(run: Run, seat: Seat, other_metric: str | None) -> object:
    if other_metric:
        return f"{other_metric.replace('_', ' ')} {seat.metrics.get(other_metric)}"
    is_scored = run.status == Status.SUCCEEDED and seat.score is not None
    metrics = run.phase.plugins.challenges[run.problem.slug].configured_metrics()
    if any(run.grade == each.name for each in metrics):  # the challenge counts this grade
        return run.grade
    return seat.score if is_scored else run.status.replace("_", " ")


def _table(before: Standings, after: Standings, names: Mapping[int, str]) -> dict[str, Any]:
    """List the rows whose rank or cells differ. Each value is (before, after, decimals)."""
    columns = after.table.columns
    decimals = [0, *(column.decimals for column in columns)]

    def values(placed: tuple[int | None, Row] | None) -> list[Any]:
        rank, cells = (placed[0], placed[1].cells) if placed else (None, {})
        shown = ((cells.get(column.key), column.decimals) for column in columns)
        return [
            rank,
            *(round(cell, n) if isinstance(cell, float) and n is not None else cell for cell, n in shown),
        ]

    old, new = ({row.key: (rank, row) for rank, row in each.rows} for each in (before, after))
    rows = [
        {
            "team": names[row.team],
            "submission": row.submission,
            "values": list(zip(values(old.get(key)), values(new.get(key)), decimals, strict=True)),
        }
        for key, (_, row) in (new | {key: old[key] for key in old if key not in new}).items()
        if values(old.get(key)) != values(new.get(key))
    ]
    return {"title": after.table.title, "columns": ["Rank", *(each.label for each in columns)], "rows": rows}
