"""Practice matches: a team plays a house bot, its own earlier version or a willing rival. None is rated."""

import math
import random
import secrets
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competitions.judging.queueing import enqueue
from competitions.models import Ledger, Phase, Run, Submission, Team, barred_in
from competitions.refusal import Refusal
from competitions.schedules.contract import PlannedRun, Priority, Purpose
from competitions.submissions.house_bots import house_entries
from competitions.submissions.intake import exclusion
from formats.ladder.models import PracticeMatch, WillingTeam

HOUR = timedelta(hours=1)
MAX_OWN_VERSIONS = 20


class Opponent(NamedTuple):
    submission: int
    kind: str  # house, own or rival
    name: str


def is_offered(phase: Phase) -> bool:
    return bool(phase.practice_limit and phase.plugins.measures.seats > 1 and not phase.is_blind)


def own_entry(team: Team) -> Submission | None:
    """Return the entry that practises for the team: its newest that has passed."""
    return _passed(team.submissions.all()).first()


def opponents(team: Team, phase: Phase) -> list[Opponent]:
    """Return whom the team can play. A rival plays with its newest public entry."""
    submissions = _passed(phase.competition.submissions.all())
    house = _newest_of_each_team(submissions.filter(team__is_house=True))
    willing = submissions.filter(Submission.PUBLISHED, team__willingness__isnull=False)
    rivals = _newest_of_each_team(willing.exclude(team__in=[team.pk, *barred_in(phase)]))
    own = submissions.filter(team=team)[:MAX_OWN_VERSIONS]
    return [
        *(Opponent(each.number, "house", str(each.team)) for each in house),
        *(Opponent(each.number, "own", f"Your submission {each.number}") for each in own),
        *(Opponent(each.number, "rival", each.team.name) for each in rivals),
    ]


def is_willing(team: Team) -> bool:
    return WillingTeam.objects.filter(team=team).exists()


def set_willing(team: Team, is_willing: bool) -> None:
    if is_willing:
        WillingTeam.objects.get_or_create(team=team)
    else:
        WillingTeam.objects.filter(team=team).delete()


@transaction.atomic
def start(team: Team, opponent: int) -> PracticeMatch:
    """Queue a match against the submission with this number, in random seats. Raises Refusal."""
    Ledger.lock(team.competition_id)
    phase = team.competition.current_phase(now := timezone.now())
    if not is_offered(phase) or phase.state(now) not in ("open", "frozen"):
        raise Refusal("not_open", "There are no practice matches now.")
    if refusal := exclusion(team, phase):
        raise refusal
    if (own := own_entry(team)) is None:
        raise Refusal("invalid", "Submit an entry first. It can practise once it has passed.")
    if opponent not in [each.submission for each in opponents(team, phase)]:
        raise Refusal(
            "invalid", "Choose a house bot, a submission of your own, or a rival that accepts practice."
        )
    _check_limits(team, phase)
    problem, challenge = random.choice(list(phase.plugins.challenges.items()))
    seats = [own.number, opponent, *house_entries(phase)[problem] * challenge.seats][: challenge.seats]
    match = PracticeMatch.objects.create(phase=phase, team=team, key=secrets.randbits(48), asked_at=now)
    plan = PlannedRun(
        key=f"practice-match/{match.pk}",
        problem=problem,
        purpose=Purpose.PRACTICE,
        seats=tuple(random.sample(seats, len(seats))),
        seeds=(secrets.token_hex(16),),
        priority=Priority.BULK,
    )
    enqueue(phase, [plan], now, cause=match)
    return match


def _check_limits(team: Team, phase: Phase) -> None:
    if team.practice_matches.filter(runs__state__in=Run.UNFINISHED).exists():
        raise Refusal("in_flight", "Your last practice match is still being played. Try again after it.", 5)
    now = timezone.now()
    recent = team.practice_matches.filter(asked_at__gt=now - HOUR).values_list("asked_at", flat=True)
    for oldest in recent[phase.practice_limit - 1 : phase.practice_limit]:
        wait = math.ceil((oldest + HOUR - now).total_seconds())
        limit = f"A team may play {phase.practice_limit} practice match(es) an hour."
        raise Refusal("throttled", f"{limit} Try again in {math.ceil(wait / 60)} min.", wait)


def _passed(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """Select those that passed, newest first. A blind final's copies would tell how the final went."""
    passed = submissions.filter(status=Submission.Status.SUCCEEDED).exclude(
        phase__is_blind=True, is_upload=True
    )
    return passed.select_related("team")


def _newest_of_each_team(submissions: QuerySet[Submission]) -> list[Submission]:
    return sorted(
        {each.team_id: each for each in submissions.reverse()}.values(), key=lambda each: each.team.name
    )
