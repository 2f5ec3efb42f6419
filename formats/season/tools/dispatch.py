"""Carries out a bot's call of any tool."""

import logging
import re
from datetime import datetime

from django.db import DatabaseError
from django.utils import timezone

from competitions.models import Team
from competitions.plugins.plugin_set import Stopped
from competitions.refusal import Refusal
from competitions.submissions.intake import NOT_OPENED
from competitions.teams import rate_limits
from formats.season.contracts.challenge import ToolChallenge, tools_of
from formats.season.contracts.schedule import CalendarSchedule
from formats.season.contracts.transcript import MAX_ARGUMENT_CHARACTERS, check_size
from formats.season.contracts.world import Json, ToolError
from formats.season.services import attempts, calls
from formats.season.tools import catalogue, status_replies

MAX_CALLS_PER_MINUTE = 1200
MAX_FREE_TOOL_CALLS_PER_MINUTE = 120  # they cost the server several times as much
TOO_LARGE = f"The request is over 1 MiB. A call's arguments may have {MAX_ARGUMENT_CHARACTERS:,} characters."
TOKEN = re.compile(r"[\w-]{1,64}", re.ASCII)

logger = logging.getLogger(__name__)


def dispatch(team: Team, name: str, arguments: Json, received_at: datetime | None = None) -> Json:
    """Call a tool, and return its result, which has "error" and "code" if the call failed.

    Deadlines are compared with `received_at`.
    """
    now = received_at or timezone.now()
    try:
        _throttle(team, "", MAX_CALLS_PER_MINUTE)
        if team.competition.is_draft:
            raise Refusal("not_open", NOT_OPENED)
        return (_call_own if name in catalogue.OWN_TOOLS else _call_game)(team, name, arguments, now)
    except ToolError as error:
        return error.as_json()
    except Stopped as stopped:
        return {"error": stopped.notice, "code": "stopped"}
    except Refusal as refusal:
        wait = {"retry_after": refusal.retry_after} if refusal.retry_after else {}
        return {"error": str(refusal), "code": refusal.code, **wait}
    except Exception as error:
        logger.exception("A call of %r by %s failed.", name[:64], team)
        is_temporary = isinstance(error, DatabaseError)
        hint = "Try it again." if is_temporary else "If it fails again, tell the organizer."
        return {"error": f"The server failed, and did not count this call. {hint}", "code": "server_error"}


def _call_own(team: Team, name: str, arguments: Json, now: datetime) -> Json:
    if not isinstance(schedule := team.competition.current_phase(now).plugins.schedule, CalendarSchedule):
        message = "This token is for a competition that takes uploads, and has no tools."
        raise ToolError(message, code="unknown_tool")
    _throttle(team, name, MAX_FREE_TOOL_CALLS_PER_MINUTE)
    check_size(arguments)
    match catalogue.OWN_TOOLS[name].parse(arguments):
        case catalogue.Join(round_id=round_id):
            return _join(team, round_id, now)
        case catalogue.Submit(attempt_token=token, final_note=note):
            if (length := len(note or "")) > schedule.note_characters:
                limit = f"Shorten it to {schedule.note_characters:,}, and submit again. It is still open."
                message = f"The attempt's final_note has {length:,} characters. {limit}"
                raise ToolError(message, code="too_large")
            return calls.submit(team, _clean_token(token), note or "", now)
        case catalogue.Status():
            return status_replies.status(team)
    return status_replies.schedule(team)


def _join(team: Team, round_id: str, now: datetime) -> Json:
    attempt, was_open = attempts.join(team, round_id, now)
    challenge = team.competition.plugins.in_phase(attempt.phase.slug).challenges[attempt.problem.slug]
    assert isinstance(challenge, ToolChallenge)
    return {
        "attempt_token": attempt.token,
        "attempt_id": attempt.pk,
        "round_id": round_id,
        "challenge": attempt.problem.challenge,
        "practice": attempt.sub_round_id is None,
        "resumed": was_open,
        **calls.opening(attempt),
        "deadline_at": attempt.deadline_at.isoformat(),
        "call_budget": attempt.budget,
        "game_tools": [tool.name for tool in challenge.tools],
        "game_tool_details": list(map(catalogue.game_tool, challenge.tools)),
        **calls.remaining(attempt, timezone.now()),
    }


def _call_game(team: Team, name: str, arguments: Json, now: datetime) -> Json:
    if isinstance(token := arguments.get("attempt_token"), str):
        own = {key: value for key, value in arguments.items() if key != "attempt_token"}
        return calls.call_tool(team, _clean_token(token), name, own, now)
    known = tools_of(team.competition.plugins.challenges)
    if name not in known:
        expected = [*catalogue.OWN_TOOLS, *known]
        raise ToolError(f"There is no tool {name[:64]!r}.", code="unknown_tool", expected=expected)
    raise ToolError(
        "Send the attempt_token that ck_join gave you, as a string among the arguments.",
        code="invalid_arguments",
        expected=catalogue.game_tool(known[name])["input_schema"],
        example={"attempt_token": catalogue.EXAMPLE_TOKEN, **known[name].example},
    )


def _clean_token(token: str) -> str:
    """Return the token, or "" if it is malformed, so that arbitrary text never reaches the database."""
    return token.strip() if TOKEN.fullmatch(token.strip()) else ""


def _throttle(team: Team, tool: str, maximum: int) -> None:
    limit = f"A bot may make {maximum:,} calls of {tool or 'any tools'} a minute. This one was not counted."
    rate_limits.spend(f"calls-{team.pk}-{tool}", maximum, limit)
