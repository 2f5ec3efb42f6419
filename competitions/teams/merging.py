"""Merges one team into another, if together they stay within the competition's limits."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from competitions.judging import rulings
from competitions.models import Finalist, Ledger, Ruling, Submission, Team
from competitions.refusal import Refusal
from competitions.teams import tokens
from scoring.ledger import Action


@transaction.atomic
def merge(team: Team, into: Team, author_id: int | None, reason: str) -> None:
    """Give the members, tokens, submissions and results of `team` to `into`, for good. Raises Refusal."""
    Ledger.lock(team.competition_id)
    team, into = Team.objects.get(pk=team.pk), Team.objects.get(pk=into.pk)
    if obstacle := next(obstacles(team, into), None):
        raise Refusal("invalid", obstacle)
    team.submissions.filter(idempotency_key__in=into.submissions.values("idempotency_key")).update(
        idempotency_key=""
    )
    Finalist.objects.filter(team=team).delete()  # the picks of `into` stand
    for related in (team.members, team.former_members, team.tokens, team.messages, team.submissions):
        related.update(team=into)
    into.divisions.set(set(into.divisions.all()) & set(team.divisions.all()))
    into.people = "\n".join(filter(None, (into.people, team.people)))
    into.extra_entries += team.extra_entries
    into.save()
    team.merged_into = into
    team.save()
    tokens.replace_invitation(team)
    rulings.append(Ruling(action=Action.MERGE, team=team, author_id=author_id, reason=reason))


def obstacles(team: Team, into: Team) -> Iterator[str]:
    """Yield each reason why `team` cannot be merged into `into`."""
    competition, both, now = team.competition, (team, into), timezone.now()
    if competition.teams.filter(Team.ENTRANTS, pk__in=[team.pk, into.pk]).count() != 2:
        yield "Select two teams of the same competition."
        return
    phases = list(competition.phases.all())
    for each in both:
        if each.is_pending or each.is_author or any(map(each.is_disqualified, phases)):
            yield f"{each} cannot enter, because it awaits approval, wrote a challenge or is disqualified."
    if team.is_guest != into.is_guest:
        yield "A guest can be merged only with another guest."
    if 0 < competition.team_size < (size := team.members.count() + into.members.count()):
        yield f"Together they have {size} members, and a team may have {competition.team_size}."
    if not team.submissions.exists():
        return
    if not competition.plugins.kind.takes_uploads or any(each.plugins.measures.seats > 1 for each in phases):
        yield f"{team} has entered, and the results of matches or windows cannot be added to another team's."
    if any(each.final_started_at or each.is_seated for each in phases):
        yield "A final has started."
    charged = Submission.objects.filter(team__in=both, is_free=False).exclude(status__in=Submission.UNCHARGED)
    zone = ZoneInfo(competition.time_zone)
    for phase in phases:
        used, last = charged.filter(phase=phase).count(), min(now, phase.ends_at or now)
        days = max(1, (last.astimezone(zone).date() - phase.starts_at.astimezone(zone).date()).days + 1)
        if used > (allowed := min(filter(None, (phase.total_limit, phase.daily_limit * days)), default=used)):
            yield f"Together they have {used} submissions in {phase}, and one team could have {allowed}."
