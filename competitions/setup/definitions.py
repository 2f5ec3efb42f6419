"""Creates a competition from its definition, and a definition from a competition."""

import secrets
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models, transaction
from django.utils import timezone

from challenges.contracts.requests import Audience
from competitions import extensions
from competitions.extensions import ChecklistItem
from competitions.judging import rejudging
from competitions.judging.rulings import refresh_boards
from competitions.models import Competition, Dataset, Division, Page, Phase, Problem, Question
from competitions.models.phase import validate_calendar
from competitions.phases import planned_times
from competitions.phases.local_times import to_utc
from competitions.plugins.plugin_set import Choice, PluginSet, own_kind
from competitions.setup import images, policy_versions, resources
from competitions.setup.competition_file import (
    Definition,
    DivisionDefinition,
    PageDefinition,
    PhaseDefinition,
    ProblemDefinition,
    QuestionDefinition,
)
from competitions.submissions.cooldown_and_limits import Allowance
from competitions.teams import acceptance
from scoring.plugin import SettingsError

COPIED = (
    *("slug", "title", "description", "time_zone", "rules", "review", "registration", "team_size"),
    *("locks_policies", "open_baselines", "closed_baselines", "terms", "accent"),
)
COPIED_IF_SET = ("practice_limit", "admits", "ranked_by", "problem_settings")  # of a phase
COPIED_FOR_PHASES = ("slug", "title", *(field.name for field in fields(Allowance)))


def create_competition(
    definition: Definition,
    *,
    is_draft: bool = False,
    like: Competition | None = None,
    is_demo: bool = False,
    prepared: Mapping[str, resources.Prepared] | None = None,
) -> Competition:
    """Create the competition in one transaction. Raises SettingsError if the definition is invalid.

    Cases and briefs come from `like`, the definition's files, or the challenge. Only a demo gets the
    challenge's hidden cases. A caller that is in a transaction should pass `prepared`, made before it.
    """
    return _create(definition, prepared or prepare(definition), is_draft, like, is_demo)


def prepare(definition: Definition) -> dict[str, resources.Prepared]:
    """Store the problems' files, after the checks that need none of them. Raises SettingsError."""
    if any(each.package or each.datasets for each in definition.problems):
        competition = Competition(**definition.model_dump(mode="json", include=set(COPIED)))
        competition.plugins = definition.assembled()
        _check(competition, "kind", "scoring", "schedule")
        for phase in (phases := list(_phases(competition, definition.phases))):
            _check(phase, "competition")
        _check_calendar(phases)
    return resources.prepare(definition)


@transaction.atomic
def _create(
    definition: Definition,
    prepared: Mapping[str, resources.Prepared],
    is_draft: bool,
    like: Competition | None,
    is_demo: bool,
) -> Competition:
    kind = definition.submission or own_kind(definition.problems)
    competition = Competition(
        **definition.model_dump(mode="json", include=set(COPIED)),
        is_draft=is_draft,
        is_private=definition.private,
        kind=kind.plugin,
        kind_settings=kind.settings,
        scoring=definition.scoring.plugin,
        scoring_settings=definition.scoring.settings,
        schedule=definition.schedule.plugin,
        schedule_settings=definition.schedule.settings,
    )
    problems = [
        Problem(
            competition=competition,
            slug=each.slug,
            challenge=each.plugin,
            settings={**prepared[each.slug].settings, **each.settings},
            requirements=prepared[each.slug].requirements,
            image=each.image or "",
            needs_gpu=bool(each.gpu),
        )
        for each in definition.problems
    ]
    competition.plugins_with(problems).check_installed()
    _save(competition)
    for problem in problems:
        problem.competition = competition
        _save(problem)
        copied = Dataset.objects.filter(problem__competition=like, problem__slug=problem.slug) if like else ()
        resources.attach(problem, [*copied, *prepared[problem.slug].datasets])
    for phase in _phases(competition, definition.phases):
        _save(phase)
    _check_calendar(competition.phases.all())
    competition.plugins = competition.plugins_with(problems, competition.phases.all())
    for page in definition.pages:
        _save(Page(competition=competition, **dict(page)))
    for division in definition.divisions:
        _save(Division(competition=competition, **dict(division)))
    for each in definition.questions:
        choices = "\n".join(each.choices)
        _save(Question(competition=competition, text=each.text, choices=choices, is_required=each.required))
    images.populate(competition, definition, like)
    if any(each.cases for each in definition.phases) and not competition.plugins.measures.cases:
        raise SettingsError(f"The file names cases, but {competition} is not played on cases.")
    if definition.briefs and not competition.plugins.measures.has_claims:
        raise SettingsError(f"The file names briefs, but {competition} has no briefs.")
    for extension in extensions.of(competition):
        extension.populate(competition, definition, like, is_demo)
    complete(competition)
    return competition


def create_hurried(definition: Definition, seconds: float) -> Competition:
    """Create a competition whose schedule never waits longer than `seconds`, for a demo or a rehearsal."""
    plugins = definition.assembled()

    def hurried(own: PluginSet) -> Choice:
        return Choice(plugin=own.schedule_name, settings=own.schedule.hurried(seconds).settings())

    phases = [
        each.model_copy(update={"schedule": hurried(plugins.in_phase(each.slug))}) if each.schedule else each
        for each in definition.phases
    ]
    changes = {"schedule": hurried(plugins), "phases": phases, "terms": ""}  # no example can accept terms
    return create_competition(definition.model_copy(update=changes), is_demo=True)


@transaction.atomic
def complete(competition: Competition, announcement: str = "", *, are_terms_minor: bool = False) -> None:
    """Draw missing seeds, store the defaults and refresh the boards. Call this after any settings change.

    With the defaults stored, an upgrade of a plugin cannot change a running event. Raises SettingsError.
    """
    problems, phases = list(competition.problems.all()), list(competition.phases.all())
    plugins = competition.plugins = competition.plugins_with(problems, phases)
    if not plugins.replays_entries and (blind := competition.phases.filter(is_blind=True).first()):
        raise SettingsError(f"{blind.slug} cannot be a blind final: these entries cannot be played again.")

    for problem in problems:
        problem.settings = plugins.challenges[problem.slug].settings()
        problem.save()
    first, *others = (kind.settings() for kind in plugins.kinds.values())
    shared = [name for name in first if all(other[name] == first[name] for other in others)]
    competition.kind_settings = {name: first[name] for name in shared}
    competition.scoring_settings = plugins.scoring.settings()
    competition.schedule_settings = plugins.schedule.settings()
    competition.save()
    for phase in phases:
        phase.seeds = phase.seeds or _random_seeds(competition)
        phase.scoring_settings = phase.plugins.scoring.settings() if phase.scoring else {}
        phase.schedule_settings = phase.plugins.schedule.settings() if phase.schedule else {}
        phase.save(update_fields=["seeds", "scoring_settings", "schedule_settings"])
    for extension in extensions.installed():
        extension.settings_saved(competition)
    policy_versions.save_if_changed(competition, announcement)
    acceptance.save_if_changed(competition, is_minor=are_terms_minor)
    refresh_boards(competition.pk)


def extension_checks(competition: Competition) -> list[ChecklistItem]:
    return [item for each in extensions.of(competition) for item in each.checklist(competition)]


def cautions(competition: Competition) -> list[str]:
    """Return warnings about what is allowed, but is usually a mistake."""
    items = (item for item in extension_checks(competition) if item.state in ("caution", "failed"))
    return [*own_cautions(competition), *(item.text for item in items)]


def own_cautions(competition: Competition) -> Iterator[str]:
    """Yield the warnings that do not come from an extension."""
    challenges = competition.plugins.challenges
    public = {seed for challenge in challenges.values() for seed in challenge.public_seeds}
    for phase in competition.phases.all():
        if known := sorted(public.intersection(phase.seeds)):
            yield f"The phase {phase.slug} scores on {', '.join(known)}, which teams know and can tune for."
    for problem, challenge in challenges.items():
        yield from (f"{problem}: {caution}" for caution in challenge.cautions())
    revealing = [problem for problem, challenge in challenges.items() if challenge.reveals_seed]
    if revealing and not all(each.plugins.schedule.uses_fresh_seeds for each in competition.phases.all()):
        yield f"{revealing[0]} gives its seed away, and with this schedule all entries play the same seeds."
    readable = [each.slug for each in competition.phases.all() if each.source_audience != Audience.NOBODY]
    if 0 < len(readable) < competition.phases.count():
        yield f"Entries in {', '.join(readable)} can be read, unlike other phases'. Check the rules' text."
    if earlier := rejudging.outdated(competition).count():
        yield f"Results that were played with other settings, data or versions, and still count: {earlier}."
    for phase in competition.phases.exclude(board_frozen_at=None):
        if phase.ends_at and phase.board_frozen_at and phase.board_frozen_at >= phase.ends_at:
            yield f"The board of {phase.slug} freezes only after the phase has ended."

    if missing := images.missing(competition):
        yield f"The rules or a page show {', '.join(missing)}. Upload each image in Settings, under Images."
    if competition.is_reviewed and not settings.PODIUM_REVIEW:
        yield "The server has no endpoint for the model review, so every entry will be held for you."


def define(competition: Competition, *, with_seeds: bool = False) -> Definition:
    """Return the definition that recreates this competition, without its teams and results."""
    zone = ZoneInfo(competition.time_zone)
    return Definition(
        version=1,
        **{name: getattr(competition, name) for name in COPIED},
        private=competition.is_private,
        pages=[PageDefinition(**page) for page in competition.pages.values("slug", "title", "text")],
        divisions=[DivisionDefinition(**each) for each in competition.divisions.values("slug", "title")],
        questions=[
            QuestionDefinition(text=each.text, choices=each.options, required=each.is_required)
            for each in competition.questions.all()
        ],
        submission=Choice(plugin=competition.kind, settings=competition.kind_settings),
        scoring=Choice(plugin=competition.scoring, settings=competition.scoring_settings),
        schedule=Choice(plugin=competition.schedule, settings=competition.schedule_settings),
        problems=[
            ProblemDefinition(
                slug=problem.slug,
                plugin=problem.challenge,
                settings=problem.settings,
                requirements=problem.requirements or None,
                image=problem.image or None,
                gpu=problem.needs_gpu or None,
            )
            for problem in competition.problems.all()
        ],
        phases=[
            PhaseDefinition(
                **{name: getattr(phase, name) for name in COPIED_FOR_PHASES},
                **({"seeds": phase.seeds} if with_seeds else {"seed_count": len(phase.seeds) or None}),
                source_audience=phase.source_audience,
                starts_at=phase.starts_at.astimezone(zone),
                ends_at=phase.ends_at and phase.ends_at.astimezone(zone),
                board_frozen_at=phase.board_frozen_at and phase.board_frozen_at.astimezone(zone),
                blind=phase.is_blind,
                **_own_values(phase),
            )
            for phase in competition.phases.all()
        ],
    )


def _own_values(phase: Phase) -> dict[str, Any]:
    """Return the keys that most phases lack, where they differ from their defaults."""
    values = dict(phase.choices) | {name: getattr(phase, name) for name in COPIED_IF_SET}
    return {name: each for name, each in values.items() if each != PhaseDefinition.model_fields[name].default}


def define_copy(competition: Competition, *, with_seeds: bool = False) -> Definition:
    """Return the definition with the times as they were planned, before the control room moved any."""
    definition = define(competition, with_seeds=with_seeds)
    times = planned_times.as_planned(list(competition.phases.all()))
    zone = ZoneInfo(competition.time_zone)
    definition.phases = [
        each.model_copy(update={name: at and at.astimezone(zone) for name, at in plan.items()})
        for each, plan in zip(definition.phases, times, strict=True)
    ]
    return definition


def _random_seeds(competition: Competition, count: int | None = None) -> list[str]:
    """Return seeds of 128 random bits: by default, as many as the challenge has public ones."""
    count = count or max(len(each.public_seeds) for each in competition.plugins.challenges.values())
    return [secrets.token_hex(16) for _ in range(count)]


def _phases(competition: Competition, definitions: list[PhaseDefinition]) -> Iterator[Phase]:
    next_start = timezone.now().replace(microsecond=0)
    audience = Audience.OWNER
    for each in definitions:
        audience = each.source_audience or audience
        start, end, freeze = (_time(competition, each, key) for key in planned_times.TIMES)
        start = start or next_start
        end = start + timedelta(minutes=each.minutes) if each.minutes else end
        freeze = end - timedelta(minutes=each.freeze_minutes) if end and each.freeze_minutes else freeze
        phase = Phase(
            **each.model_dump(mode="json", include={*COPIED_FOR_PHASES, *COPIED_IF_SET}),
            scoring=each.scoring.plugin if each.scoring else "",
            scoring_settings=each.scoring.settings if each.scoring else {},
            schedule=each.schedule.plugin if each.schedule else "",
            schedule_settings=each.schedule.settings if each.schedule else {},
            competition=competition,
            source_audience=audience.value,
            starts_at=start,
            ends_at=end,
            board_frozen_at=freeze,
            is_blind=each.blind,
            seeds=each.seeds or _random_seeds(competition, each.seed_count),
        )
        if fault := phase.misplaced_freeze(competition.time_zone):
            if not end or end > timezone.now():
                raise SettingsError(f"In the phase {each.slug!r}: board_frozen_at: {fault}")
            phase.board_frozen_at = None  # an export of a past phase that was ended before its freeze
        yield phase
        next_start = end or start


def _time(competition: Competition, phase: PhaseDefinition, key: str) -> datetime | None:
    moment: datetime | None = getattr(phase, key)
    try:
        return moment and to_utc(moment, ZoneInfo(competition.time_zone))
    except ValueError as error:
        raise SettingsError(f"In the phase {phase.slug!r}: {key}: {error}") from None


def _check_calendar(phases: Iterable[Phase]) -> None:
    try:
        validate_calendar(phases)
    except ValidationError as error:
        raise SettingsError(error.message) from None


def _save(instance: models.Model) -> None:
    _check(instance)
    instance.save()


def _check(instance: models.Model, *unset: str) -> None:
    try:
        instance.full_clean(exclude=unset)
    except ValidationError as error:
        findings = (
            f"{'' if field == NON_FIELD_ERRORS else f'{field}: '}{' '.join(messages)}"
            for field, messages in error.message_dict.items()
        )
        name = getattr(instance, "slug", "")
        raise SettingsError(f"In the {instance._meta.verbose_name} {name!r}: {' '.join(findings)}") from None
