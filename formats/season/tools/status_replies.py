"""The replies of the free tools, ck_status and ck_schedule."""

from datetime import datetime
from itertools import groupby

from django.utils import timezone

from competitions import disclosure
from competitions.models import Team
from competitions.phases.local_times import format_time
from formats.season import visibility
from formats.season.contracts.world import Json
from formats.season.models import SubRound, practice_id
from formats.season.services import calendar
from formats.season.services.attempts import Admission

UPCOMING = 9
OWN_ATTEMPTS = 30
ANNOUNCEMENTS = 5
FIELDS = ("round_id", "practice", "status", "calls_used", "deadline_at", "results_at", "score", "set_aside")


def status(team: Team) -> Json:
    admission, viewer = Admission(team, now := timezone.now()), disclosure.Viewer(team=team)
    coming = visibility.sub_rounds(team.competition).filter(deadline_at__gt=now, is_void=False, flaw="")
    listed = list(coming[: UPCOMING + 1])
    own = visibility.attempts(viewer, team.competition).filter(team=team)[:OWN_ATTEMPTS]
    announcements = disclosure.messages(viewer, team.competition).filter(question="")
    return {
        "server_time": now.isoformat(),
        "bot": team.name,
        "open_rounds": [
            _round(each, admission)
            for each in listed
            if each.opens_at <= now < each.gate_closes_at or admission.resumable(each)
        ],
        "upcoming_rounds": [_round(each, admission) for each in listed if each.opens_at > now][:UPCOMING],
        "practice_rounds": [
            {"round_id": practice_id(problem.slug), "problem": problem.slug, "challenge": problem.challenge}
            for problem in team.competition.problems.all()
        ],
        "attempts": [
            {"attempt_id": each.id, **{name: _as_json(getattr(each, name)) for name in FIELDS}}
            for each in visibility.show_attempts(viewer, list(own))
        ],
        "notice": _notice(team, now),
        "warnings": team.warnings(),
        "announcements": list(announcements.values_list("text", flat=True)[:ANNOUNCEMENTS]),
    }


def schedule(team: Team) -> Json:
    admission = Admission(team, now := timezone.now())
    phases = team.competition.phases_from(now)
    listed = list(visibility.sub_rounds(team.competition).filter(window__phase__in=phases))
    playable = (each for each in listed if not admission.at(max(now, each.opens_at)).refusal(each))
    return {
        "server_time": now.isoformat(),
        "windows": [
            {
                "phase": window.phase.slug,
                "window": window.number,
                "opens_at": window.opens_at.isoformat(),
                "closes_at": window.closes_at.isoformat(),
                "rounds": [_round(each, admission) for each in own],
            }
            for window, own in groupby(listed, lambda each: each.window)
        ],
        "next_round": next((_round(each, admission) for each in playable), None),
    }


def _notice(team: Team, now: datetime) -> str:
    """Say why the bot cannot play a counted round soon, or return ""."""
    missed, following = calendar.missed_window(team, now)
    if not missed:
        return ""
    reason = f"Your bot was registered during window {missed.number}, so it cannot play in that window."
    if not following:
        return f"{reason} No later window is planned."
    return f"{reason} It can play from {format_time(following.opens_at, team.competition.time_zone)}."


def _round(sub_round: SubRound, admission: Admission) -> Json:
    shown, refusal = visibility.show_sub_round(sub_round, admission.now), admission.refusal(sub_round)
    plain = {name: _as_json(value) for name, value in vars(shown).items()}
    return {**plain, "joinable": refusal is None, "why_not": refusal and refusal.code}


def _as_json(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value
