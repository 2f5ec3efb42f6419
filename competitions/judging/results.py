"""Builds the ledger's result for a finished run."""

from collections.abc import Sequence

from competitions import events
from competitions.models import Ledger, Result, Run, Seat
from competitions.schedules.contract import Purpose
from scoring.values import Status

COUNTING = (Purpose.SCORE, Purpose.FINAL)


def is_recorded(run: Run) -> bool:
    return run.purpose in COUNTING or run.status != Status.SUCCEEDED


def build_result(run: Run, seats: Sequence[Seat]) -> Result:
    """Build the run's result, but do not number or save it. In a rejudge, it replaces the old result."""
    source = run.source
    return Result(
        competition_id=run.phase.competition_id,
        phase=run.phase,
        run=None if run.original else run,
        replaces=run.original.result.place if run.original else None,
        entered_at=source.entered_at,
        match=source.match,
        stage=source.stage_name,
        window=source.played_cause.window_number() if source.played_cause else None,
        input_type_id=run.input_type_id,
        input_id=run.input_id,
        is_final=run.purpose == Purpose.FINAL,
        is_blind=run.phase.is_blind,
        status=run.status,
        problem=run.problem.slug,
        challenge=run.problem.challenge,
        challenge_version=run.challenge_version,
        settings=run.settings,
        kind_settings=run.kind_settings,
        runtime_digest=run.runtime_digest,
        resources_digest=run.resources_digest,
        seeds=run.seeds,
        seats=list(map(_seat_json, seats)),
    )


def _seat_json(seat: Seat) -> dict[str, object]:
    submission = seat.submission
    return {
        "team": submission.team_id,
        "submission": submission.number,
        "digest": submission.digest,
        "division": [submission.division, submission.division_label] if submission.division else None,
        "subject": submission.subject,
        "metrics": seat.metrics,
        **({"cases": seat.cases} if seat.cases else {}),
    }


def append(result: Result, ledger: Ledger) -> None:
    result.number = ledger.next_number()
    result.save()
    if (result.match or result.window) and not result.replaces:
        events.publish(events.MatchPlayed(result.competition_id, result.pk))
