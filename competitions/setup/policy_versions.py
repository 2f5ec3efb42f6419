"""Locked policies: once teams can submit, a change is a new version that the organizer announces."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.utils import timezone

from competitions import extensions
from competitions.models import Competition, PolicyVersion, Team
from competitions.teams import messages
from scoring.plugin import SettingsError


class Unannounced(SettingsError):
    """A locked policy was changed without an announcement."""


def is_locked(competition: Competition) -> bool:
    has_opened = competition.phases.filter(starts_at__lte=timezone.now()).exists()
    entrants = competition.teams.filter(Team.ENTRANTS)
    return competition.locks_policies and has_opened and not competition.is_draft and entrants.exists()


def save_if_changed(competition: Competition, announcement: str = "") -> None:
    """Store any change of policies as a version, in the change's transaction. Raises Unannounced."""
    if not competition.locks_policies:
        return
    policies, last = dict(_policies(competition)), competition.policy_versions.last()
    # A setting that an upgrade has added changes nothing while it is off.
    if last and last.policies == {
        name: each for name, each in policies.items() if each or name in last.policies
    }:
        return
    now = {"policies": policies, "announced_at": timezone.now()}
    if last is None or (last.number == 1 and not is_locked(competition)):
        PolicyVersion.objects.update_or_create(competition=competition, number=1, defaults=now)
        return
    changes: list[list[Any]] = [
        [name, last.policies.get(name), policies.get(name)]
        for name in {**last.policies, **policies}
        if last.policies.get(name) != policies.get(name) and (name in last.policies or policies[name])
    ]
    number = last.number + 1
    if not (announcement := " ".join(announcement.split())[:500]):
        names = ", ".join(name for name, *_ in changes[:5])
        raise Unannounced(
            f"The policies are locked, since submissions are open. Changing {names} makes version "
            f"{number} of them, which needs an announcement that tells the teams why."
        )
    competition.policy_versions.create(number=number, announcement=announcement, changes=changes, **now)
    messages.announce(competition, f"The policies have changed, to version {number}: {announcement}")


def _policies(competition: Competition) -> Iterator[tuple[str, Any]]:
    groups = {
        "submission": {"plugin": competition.kind, **competition.kind_settings},
        "scoring": {"plugin": competition.scoring, **competition.scoring_settings},
        "schedule": {"plugin": competition.schedule, **competition.schedule_settings},
        **{each.slug: {"plugin": each.challenge, **each.settings} for each in competition.problems.all()},
    }
    for problem in competition.problems.prefetch_related("datasets"):
        if digest := problem.resources_digest():
            yield f"{problem.slug}.runtime_and_datasets", digest[:12]
    for phase in competition.phases.all():
        yield from ((f"{phase.slug}.{name}", value) for name, value in asdict(phase.allowance).items())
        yield from ((f"{phase.slug}.{name}", getattr(phase, name)) for name in ("admits", "ranked_by"))
        own = {"scoring": phase.choices.scoring, "schedule": phase.choices.schedule}
        for group, choice in own.items():
            groups[f"{phase.slug}.{group}"] = {"plugin": choice.plugin, **choice.settings} if choice else {}
        groups |= {f"{phase.slug}.{problem}": each for problem, each in phase.problem_settings.items()}
        for extension in extensions.of(competition):
            yield from ((f"{phase.slug}.{name}", value) for name, value in extension.policies(phase).items())
    for group, settings in groups.items():
        yield from ((f"{group}.{name}", value) for name, value in settings.items())
