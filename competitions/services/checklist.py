"""What should hold before a competition opens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.db import transaction
from django.utils import timezone

from competitions import references
from competitions.format import Registration
from competitions.models import Batch, Competition, Ledger, Run, SubRound
from competitions.schedules.contract import Purpose
from competitions.services import cases, definitions, queueing, workers
from scoring.values import Status


@dataclass(frozen=True)
class Item:
    state: Literal["succeeded", "failed", "waiting", "caution"]
    text: str


@transaction.atomic
def run_references(competition: Competition) -> None:
    """In place of any earlier check. They play the first phase's hidden seeds, and reach no board."""
    Ledger.lock(competition.pk)
    Batch.objects.filter(phase__competition=competition, kind=Batch.Kind.REFERENCES).delete()
    phase = competition.phases.all()[0]
    batch = phase.batches.create(kind=Batch.Kind.REFERENCES)
    runs = Run.objects.bulk_create(
        Run(
            phase=phase,
            problem=problem,
            batch=batch,
            key=batch.key_for(f"{problem}/{index}"),
            purpose=Purpose.CHECK,
            example=example,
            case=case,
            seeds=phase.seeds,
            retries=0,
            entered_at=batch.started_at,
            due_at=batch.started_at,
        )
        for problem in competition.problems.all()
        for index, (example, case) in enumerate(
            references.due(phase, competition.format.challenges[problem.slug])
        )
    )
    queueing.wake_workers(len(runs))


def reference_runs(competition: Competition) -> list[Run]:
    runs = Run.objects.filter(phase__competition=competition, purpose=Purpose.CHECK)
    return list(runs.select_related("problem", "case"))


def items(competition: Competition) -> list[Item]:
    failures = {*cases.missing_hidden_cases(competition), *cases.public_hidden_cases(competition)}
    cautions = (
        Item("failed" if text in failures else "caution", text) for text in definitions.cautions(competition)
    )
    mismatches = (Item("failed", text) for text in workers.mismatches(competition))
    return [_worker(), *mismatches, *_references(competition), _teams(competition), *cautions]


def _worker() -> Item:
    heard = list(workers.heard_from())
    if all(each.trouble for each in heard):
        return Item("failed", f"No worker is taking work. {heard[0].trouble if heard else ''}".strip())
    if bare := workers.unsandboxed().first():
        return Item("caution", f"A worker is running with no sandbox: {bare}.")
    return Item("succeeded", "A worker is running, and its sandbox has passed its self-test.")


def _references(competition: Competition) -> Iterator[Item]:
    coming = SubRound.objects.filter(window__phase__competition=competition, deadline_at__gt=timezone.now())
    if sound := coming.filter(flaw="").count():
        yield Item("succeeded", f"The reference solver gets the full score in {sound} coming sub-rounds.")
    runs, challenges = reference_runs(competition), competition.format.challenges
    unfinished = [run for run in runs if run.state in Run.UNFINISHED]
    if unfinished:
        yield Item("waiting", f"Reference runs that are done: {len(runs) - len(unfinished)} of {len(runs)}.")
    elif failed := sum(run.status != Status.SUCCEEDED for run in runs):
        yield Item("failed", f"Reference runs that failed: {failed} of {len(runs)}.")
    elif any(run.is_outdated or run.settings != challenges[run.problem.slug].settings() for run in runs):
        yield Item("caution", "The challenge has changed since the reference entries ran. Run them again.")
    elif runs:
        yield Item("succeeded", f"All {len(runs)} reference runs succeeded.")
    elif not sound:
        yield Item("caution", "No reference entry has been run.")


def _teams(competition: Competition) -> Item:
    if competition.registration != Registration.INVITE_ONLY:
        return Item("succeeded", "Teams can register themselves once it is open.")
    if count := competition.teams.filter(is_house=False, is_baseline=False).count():
        return Item("succeeded", f"Teams: {count}.")
    return Item("caution", "It is invite only, and has no teams yet.")
