"""An agent's calls within an attempt. Each call is saved before it is answered."""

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

# A cache, by attempt token. Any process rebuilds a session from the stored calls.
_sessions: OrderedDict[str, Session] = OrderedDict()
_sessions_lock = threading.Lock()


def call_tool(team: Team, token: str, tool: str, arguments: Json, now: datetime) -> Json:
    """Return a call's result, which may be an error. Raises ToolError if the call was not even counted."""
    with _lock_attempt(team, token, now) as attempt, _session(attempt) as session:
        call = transcript.Call.bounded(tool, arguments, round((now - attempt.joined_at).total_seconds(), 3))
        result = session.answer(call)
        attempt.spent += 1
        attempt.ending = Attempt.Ending.BUDGET if attempt.spent == attempt.budget else ""
        Call(attempt=attempt, number=attempt.spent, content=call.model_dump_json()).save(force_insert=True)
        attempt.save(update_fields=["spent", "ending"])
    return result | remaining(attempt, now)


def submit(team: Team, token: str, note: str, now: datetime) -> Json:
    with _lock_attempt(team, token, now) as attempt:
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
    seconds = int((attempt.deadline_at - now).total_seconds())
    left = {"calls_left": attempt.budget - attempt.spent, "seconds_left": seconds}
    return left | {"attempt_closed": True} if attempt.ending else left


def rebuild_session(attempt: Attempt) -> Session:
    """Rebuild the attempt's session from its stored calls."""
    challenge = attempt.phase.plugins.challenges[attempt.problem.slug]
    assert isinstance(challenge, ToolChallenge)
    return _catch_up(challenge.session(attempt.seed, attempt.salt), attempt)


@contextmanager
def _lock_attempt(team: Team, token: str, now: datetime) -> Iterator[Attempt]:
    """Lock the attempt's row, so that its calls run one at a time. `now` is when the call arrived."""
    with transaction.atomic():
        found = list(Attempt.objects.select_for_update().filter(token=token).order_by())
        if found and (attempt := found[0]).team_id == team.pk:
            _check_open(attempt, now)
            yield attempt
            return
    if found and attempt.phase.competition_id == team.competition_id:
        evidence = "The other bot sent this attempt's token together with its own. The call was refused."
        FairPlayFlag.objects.get_or_create(
            attempt=attempt, kind=Kind.SHARED_CREDENTIAL, other=team, defaults={"evidence": evidence}
        )
    advice = "Call ck_join again to get the token of your open attempt."
    raise ToolError(f"This attempt_token is not one of your bot's. {advice}", code="unknown_attempt")


def _check_open(attempt: Attempt, now: datetime) -> None:
    if ending := attempt.ending_at(attempt.deadline_at if attempt.is_queued else now):
        message = f"This attempt is closed. {Attempt.Ending(ending).label}. ck_status says what is open."
        raise ToolError(message, code="attempt_closed", attempt_closed=True, calls_left=0, seconds_left=0)


@contextmanager
def _session(attempt: Attempt) -> Iterator[Session]:
    """Take the session out of the cache while it is used, so that it is dropped after an error."""
    with _sessions_lock:
        session = _sessions.pop(attempt.token, None)
    if session is None or len(session.steps) > attempt.spent:
        session = rebuild_session(attempt)
    yield _catch_up(session, attempt)
    if not attempt.ending:
        transaction.on_commit(lambda: _cache_session(attempt.token, session))


def _catch_up(session: Session, attempt: Attempt) -> Session:
    if len(session.steps) < attempt.spent:
        for call in attempt.calls_from(len(session.steps))[: attempt.spent - len(session.steps)]:
            session.answer(call)
    return session


def _cache_session(token: str, session: Session) -> None:
    with _sessions_lock:
        _sessions[token] = session
        if len(_sessions) > MAX_SESSIONS_KEPT:
            _sessions.popitem(last=False)
