"""Adding the organizer's own entries as baselines."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from challenges.contracts.submission_kind import Entry
from competitions.models import Phase, Team
from competitions.phases import lookup
from competitions.refusal import Refusal
from competitions.submissions import intake
from competitions.teams import registration
from competitions.teams.names import plain_text
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.models import Baseline
from formats.cases.services import cases

RESERVED_PARAMETERS = {"model", "messages", "stream", "stream_options", "n"}


@transaction.atomic
def add(
    phase: Phase,
    name: str,
    entry: Entry,
    weights: str = Baseline.Weights.NONE,
    model: str = "",
    parameters: Mapping[str, Any] | None = None,
) -> Baseline:
    """Submit an entry as a baseline with this name. Raises Refusal if that is not allowed."""
    phase, parameters = lookup.lock_phase(phase), parameters or {}
    _check(phase, weights, model, parameters)
    intake.check(phase.competition, entry)
    team = phase.competition.teams.filter(name__iexact=plain_text(name), is_house=False).first()
    if team and (not team.is_baseline or team.submissions.filter(phase=phase).exists()):
        raise Refusal("name_taken", f"{team.name!r} is taken. A baseline is frozen, so choose a new name.")
    if team is None:
        team = registration.save_new_team(Team(competition=phase.competition, name=name, is_baseline=True))
    submission = intake.accept(team, phase, entry)
    return Baseline.objects.create(submission=submission, weights=weights, model=model, parameters=parameters)


def _check(phase: Phase, weights: str, model: str, parameters: Mapping[str, Any]) -> None:
    competition, agents = phase.competition, phase.plugins.challenge_of(AgentChallenge)
    if competition.plugins.challenge_of(CaseChallenge) is None:
        raise Refusal("no_baselines", "Baselines are for competitions that are played on cases.")
    if phase.final_started_at:
        raise Refusal("final_started", "The final has started, so the board takes no more entries.")
    if refusal := cases.no_cases_refusal(phase):
        raise refusal
    if bool(model) == (weights == Baseline.Weights.NONE) or (parameters and not model):
        raise Refusal("invalid", "Name a model, and any parameters, exactly if the baseline runs on one.")
    if model and not (agents and agents.network == "broker"):
        raise Refusal("invalid", 'The network is off, so it could not reach a model. Set network = "broker".')
    if reserved := sorted(RESERVED_PARAMETERS.intersection(parameters)):
        raise Refusal("invalid", f"{reserved[0]} is not a parameter that can be fixed.")
    limit = {"open": competition.open_baselines, "closed": competition.closed_baselines}.get(weights)
    same = Baseline.objects.filter(submission__phase=phase, weights=weights)
    teams = (each.submission.team for each in same.select_related("submission__team"))
    if limit is not None and sum(not team.is_disqualified(phase) for team in teams) >= limit:
        raise Refusal("too_many", f"The rules allow {limit} baseline(s) on {weights} models, and no more.")
