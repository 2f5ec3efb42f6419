"""Entering the organizer's own agents."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from challenges.submission import Entry
from competitions.models import Baseline, Phase, Team
from competitions.services import rounds, submissions, teams
from competitions.services.refusal import Refusal
from competitions.team_names import plain_text

NOT_PARAMETERS = {"model", "messages", "stream", "stream_options", "n"}


@transaction.atomic
def add(
    phase: Phase,
    name: str,
    entry: Entry,
    weights: str = Baseline.Weights.NONE,
    model: str = "",
    parameters: Mapping[str, Any] | None = None,
) -> Baseline:
    """Raises Refusal."""
    phase, parameters = rounds.locked(phase), parameters or {}
    _check(phase, weights, model, parameters)
    submissions.check(phase.competition, entry)
    team = phase.competition.teams.filter(name__iexact=plain_text(name), is_house=False).first()
    if team and (not team.is_baseline or team.submissions.filter(phase=phase).exists()):
        raise Refusal(
            "name_taken", f"{team.name!r} is taken. A baseline is frozen, so give a new one a new name."
        )
    team = team or teams.enrol(Team(competition=phase.competition, name=name, is_baseline=True))
    submission = submissions.accept(team, phase, entry)
    return Baseline.objects.create(submission=submission, weights=weights, model=model, parameters=parameters)


def _check(phase: Phase, weights: str, model: str, parameters: Mapping[str, Any]) -> None:
    competition, agents = phase.competition, phase.competition.format.agent_challenge
    if competition.format.case_challenge is None:
        raise Refusal("no_baselines", "Baselines are for competitions that are played on cases.")
    if phase.final_started_at:
        raise Refusal("final_started", "The final has started, so the board takes no more entries.")
    if refusal := submissions.lack_of_cases(phase):
        raise refusal
    if bool(model) == (weights == Baseline.Weights.NONE) or (parameters and not model):
        raise Refusal("invalid", "Name a model, and any parameters, exactly if the baseline runs on one.")
    if model and not (agents and agents.network == "broker"):
        raise Refusal("invalid", 'The network is off, so it could not reach a model. Set network = "broker".')
    if named := sorted(NOT_PARAMETERS.intersection(parameters)):
        raise Refusal("invalid", f"{named[0]} is not a parameter that can be fixed.")
    most = {"open": competition.open_baselines, "closed": competition.closed_baselines}.get(weights)
    standing = Baseline.objects.filter(submission__phase=phase, weights=weights).select_related(
        "submission__team"
    )
    if most is not None and sum(not each.submission.team.is_disqualified(phase) for each in standing) >= most:
        raise Refusal(
            "too_many", f"The rules allow {most} baseline(s) on {weights} models, and that is reached."
        )
