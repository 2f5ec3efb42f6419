"""An agent's calls within an attempt. Each is on the disk before it is answered."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime

from django.db import transaction

from competitions.models import Team
from formats.season.contracts import transcript
from formats.season.contracts.challenge import ToolChallenge
from formats.season.contracts.session import Session
from formats.season.contracts.world import Json, ToolError
from formats.season.models import Attempt, Call, FairPlayFlag
from formats.season.services.fair_play_checks import Kind

MAX_SESSIONS_KEPT = 2000

# By token. They only save work: any process rebuilds a session from the stored calls.
_sessions: OrderedDict[str, Session] = OrderedDict()
_sessions_lock = threading.Lock()


def make(team: Team, token: str, tool: str, arguments: Json, now: datetime) -> Json:
    """The result, which may be an error that the budget was charged for. Raises ToolError if it was not."""
    with _open(team, token, now) as attempt, _session(attempt) as session:
        call = transcript.Call.bounded(tool, arguments, round((now - attempt.joined_at).total_seconds(), 3))
        result = session.answer(call)
        attempt.spent += 1
        attempt.ending = Attempt.Ending.BUDGET if attempt.spent == attempt.budget else ""
        Call(attempt=attempt, number=attempt.spent, content=call.model_dump_json()).save(force_insert=True)
        attempt.save(update_fields=["spent", "ending"])
    return result | remaining(attempt, now)


def submit(team: Team, token: str, note: str, now: datetime) -> Json:
    with _open(team, token, now) as attempt:
        attempt.ending, attempt.note = Attempt.Ending.SUBMITTED, note.replace("\0", "\ufffd")
        attempt.save(update_fields=["ending", "note"])
        receipt = {"attempt_id": attempt.pk, "attempt_closed": True, "calls_used": attempt.spent}
        if attempt.sub_round_id:
            return receipt | {"results_at": attempt.results_at.isoformat()}
        with _session(attempt) as session:
            verdict = session.world.verify(attempt.note)
            breakdown = session.marks.redacted(list(map(asdict, verdict.breakdown)))
        return receipt | {"practice": True, "score": verdict.score, "breakdown": breakdown}


def opening(attempt: Attempt) -> Json:
    with _session(attempt) as session:
        return session.opening()


def remaining(attempt: Attempt, now: datetime) -> Json:
    left = {
        "calls_left": attempt.budget - attempt.spent,
        "seconds_left": int((attempt.deadline_at - now).total_seconds()),
    }
    return left | {"attempt_closed": True} if attempt.ending else left


def rebuilt(attempt: Attempt) -> Session:
    """The attempt's session, from its stored calls alone."""
    challenge = attempt.phase.competition.plugins.challenges[attempt.problem.slug]
    assert isinstance(challenge, ToolChallenge)
    return _caught_up(challenge.session(attempt.seed, attempt.salt), attempt)


@contextmanager
def _open(team: Team, token: str, now: datetime) -> Iterator[Attempt]:
    """Hold the attempt's row, so that its calls take turns. `now` is when the call arrived."""
    with transaction.atomic():
        found = list(Attempt.objects.select_for_update().filter(token=token).order_by())
        if found and (attempt := found[0]).team_id == team.pk:
            if ending := attempt.ending_at(attempt.deadline_at if attempt.is_queued else now):
                message = (
                    f"This attempt is closed. {Attempt.Ending(ending).label}. ck_status says what is open."
                )
                raise ToolError(
                    message, code="attempt_closed", attempt_closed=True, calls_left=0, seconds_left=0
                )
            yield attempt
            return
    if found and attempt.phase.competition_id == team.competition_id:
        evidence = "The other bot sent this attempt's token together with its own. The call was refused."
        FairPlayFlag.objects.get_or_create(
            attempt=attempt, kind=Kind.SHARED_CREDENTIAL, other=team, defaults={"evidence": evidence}
        )
    message = (
        "This attempt_token is not one of your bot's. Call ck_join again to get that of your open attempt."
    )
    raise ToolError(message, code="unknown_attempt")


@contextmanager
def _session(attempt: Attempt) -> Iterator[Session]:
    """The session is taken out while it is used, and dropped if anything goes wrong."""
    with _sessions_lock:
        session = _sessions.pop(attempt.token, None)
    if session is None or len(session.steps) > attempt.spent:
        session = rebuilt(attempt)
    yield _caught_up(session, attempt)
    if not attempt.ending:
        transaction.on_commit(lambda: _keep(attempt.token, session))


def _caught_up(session: Session, attempt: Attempt) -> Session:
    if len(session.steps) < attempt.spent:
        for call in attempt.calls_from(len(session.steps))[: attempt.spent - len(session.steps)]:
            session.answer(call)
    return session


def _keep(token: str, session: Session) -> None:
    with _sessions_lock:
        _sessions[token] = session
        if len(_sessions) > MAX_SESSIONS_KEPT:
            _sessions.popitem(last=False)
