"""Making a competition from its definition, and the other way round."""

import secrets
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models, transaction
from django.utils import timezone

from competitions.definition import Definition, PhaseDefinition, ProblemDefinition
from competitions.format import Choice
from competitions.models import Competition, Phase, Problem
from competitions.models.competition import validate_calendar
from competitions.services.rulings import refresh_boards
from scoring.plugin import SettingsError

COPIED = ("slug", "title", "description", "time_zone", "rules", "review")
COPIED_FOR_PHASES = (
    *("slug", "title", "source_audience"),
    *("cooldown_seconds", "failure_limit", "failure_window_seconds", "in_flight_limit"),
)


@transaction.atomic
def create_competition(definition: Definition) -> Competition:
    """All of it or nothing. Raises SettingsError."""
    competition = Competition(
        **definition.model_dump(mode="json", include=set(COPIED)),
        kind=definition.submission.plugin,
        kind_settings=definition.submission.settings,
        scoring=definition.scoring.plugin,
        scoring_settings=definition.scoring.settings,
        schedule=definition.schedule.plugin,
        schedule_settings=definition.schedule.settings,
    )
    problems = [
        Problem(competition=competition, slug=each.slug, challenge=each.plugin, settings=each.settings)
        for each in definition.problems
    ]
    competition.format_with(problems).check_installed()
    _save(competition)
    for problem in problems:
        problem.competition = competition
        _save(problem)
    for phase in _phases(competition, definition.phases):
        _save(phase)
    try:
        validate_calendar(competition.phases.all())
    except ValidationError as error:
        raise SettingsError(error.message) from None
    complete(competition)
    return competition


@transaction.atomic
def complete(competition: Competition) -> None:
    """After any change of settings: draw missing seeds, write out defaults, and bring the boards up to date.

    With the defaults written out, an upgrade of a plugin cannot change a running event.
    """
    problems = list(competition.problems.all())
    chosen = competition.format = competition.format_with(problems)
    for problem in problems:
        problem.settings = chosen.challenges[problem.slug].settings()
        problem.save()
    first, *others = (kind.settings() for kind in chosen.kinds.values())
    competition.kind_settings = {
        name: value for name, value in first.items() if all(o[name] == value for o in others)
    }
    competition.scoring_settings = chosen.scoring.settings()
    competition.schedule_settings = chosen.schedule.settings()
    competition.save()
    for phase in competition.phases.filter(seeds=[]):
        phase.seeds = _random_seeds(competition)
        phase.save()
    refresh_boards(competition.pk)


def cautions(competition: Competition) -> Iterator[str]:
    """What is allowed, but is more often a mistake than meant."""
    challenges = competition.format.challenges
    public = {seed for challenge in challenges.values() for seed in challenge.public_seeds}
    for phase in competition.phases.all():
        if known := sorted(public.intersection(phase.seeds)):
            yield f"The phase {phase.slug} scores on {', '.join(known)}, which teams know and can tune for."
    for problem, challenge in challenges.items():
        if (
            earlier := competition.results.filter(problem=problem)
            .exclude(settings=challenge.settings())
            .count()
        ):
            yield f"Results of {problem} that were played with other settings, and still count: {earlier}."
    if competition.is_reviewed and not settings.PODIUM_REVIEW:
        yield "The server has no endpoint for the model review, so every entry will be held for you."


def define(competition: Competition, *, with_seeds: bool = False) -> Definition:
    """The definition that makes this competition again, without its teams and results."""
    zone = ZoneInfo(competition.time_zone)
    return Definition(
        version=1,
        **{name: getattr(competition, name) for name in COPIED},
        submission=Choice(plugin=competition.kind, settings=competition.kind_settings),
        scoring=Choice(plugin=competition.scoring, settings=competition.scoring_settings),
        schedule=Choice(plugin=competition.schedule, settings=competition.schedule_settings),
        problems=[
            ProblemDefinition(slug=problem.slug, plugin=problem.challenge, settings=problem.settings)
            for problem in competition.problems.all()
        ],
        phases=[
            PhaseDefinition(
                **{name: getattr(phase, name) for name in COPIED_FOR_PHASES},
                **({"seeds": phase.seeds} if with_seeds else {"seed_count": len(phase.seeds)}),
                starts_at=phase.starts_at.astimezone(zone),
                ends_at=phase.ends_at and phase.ends_at.astimezone(zone),
            )
            for phase in competition.phases.all()
        ],
    )


def _random_seeds(competition: Competition, count: int | None = None) -> list[str]:
    """Seeds of 128 random bits: by default, as many as the challenge has public ones."""
    count = count or max(len(each.public_seeds) for each in competition.format.challenges.values())
    return [secrets.token_hex(16) for _ in range(count)]


def _phases(competition: Competition, definitions: list[PhaseDefinition]) -> Iterator[Phase]:
    def instant(moment: datetime) -> datetime:
        return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(competition.time_zone)).astimezone(UTC)

    next_start = timezone.now().replace(microsecond=0)
    for each in definitions:
        start = instant(each.starts_at or next_start)
        end = (
            start + timedelta(minutes=each.minutes)
            if each.minutes
            else each.ends_at and instant(each.ends_at)
        )
        yield Phase(
            **each.model_dump(mode="json", include=set(COPIED_FOR_PHASES)),
            competition=competition,
            starts_at=start,
            ends_at=end,
            seeds=each.seeds or _random_seeds(competition, each.seed_count),
        )
        next_start = end or start


def _save(record: models.Model) -> None:
    try:
        record.full_clean()
    except ValidationError as error:
        findings = (
            f"{'' if field == NON_FIELD_ERRORS else f'{field}: '}{' '.join(messages)}"
            for field, messages in error.message_dict.items()
        )
        name = getattr(record, "slug", "")
        raise SettingsError(f"In the {record._meta.verbose_name} {name!r}: {' '.join(findings)}") from None
    record.save()
