"""What should hold before a competition opens."""

from collections.abc import Iterator

from django.db import transaction

from competitions.extensions import ChecklistItem
from competitions.judging import queueing, reference_runs, workers
from competitions.models import Batch, Competition, Ledger, Run
from competitions.plugins.plugin_set import Registration
from competitions.schedules.contract import Purpose
from competitions.setup import definitions
from scoring.values import Status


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
            input=played,
            seeds=phase.seeds,
            retries=0,
            entered_at=batch.started_at,
            due_at=batch.started_at,
        )
        for problem in competition.problems.all()
        for index, (example, played) in enumerate(
            reference_runs.plan(phase, competition.plugins.challenges[problem.slug])
        )
    )
    queueing.wake_workers(len(runs))


def stored_reference_runs(competition: Competition) -> list[Run]:
    runs = Run.objects.filter(phase__competition=competition, purpose=Purpose.CHECK)
    return list(runs.select_related("problem").prefetch_related("input"))


def items(competition: Competition) -> list[ChecklistItem]:
    added = definitions.extension_checks(competition)
    cautions = (ChecklistItem("caution", text) for text in definitions.own_cautions(competition))
    mismatches = (ChecklistItem("failed", text) for text in workers.mismatches(competition))
    references = _references(competition) if competition.plugins.kind.takes_uploads else ()
    return [_worker(), *mismatches, *references, _teams(competition), *cautions, *added]


def _worker() -> ChecklistItem:
    heard = list(workers.heard_from())
    if all(each.trouble for each in heard):
        return ChecklistItem(
            "failed", f"No worker is taking work. {heard[0].trouble if heard else ''}".strip()
        )
    if bare := workers.unsandboxed().first():
        return ChecklistItem("caution", f"A worker is running with no sandbox: {bare}.")
    return ChecklistItem("succeeded", "A worker is running, and its sandbox has passed its self-test.")


def _references(competition: Competition) -> Iterator[ChecklistItem]:
    runs, challenges = stored_reference_runs(competition), competition.plugins.challenges
    unfinished = [run for run in runs if run.state in Run.UNFINISHED]
    if unfinished:
        yield ChecklistItem(
            "waiting", f"Reference runs that are done: {len(runs) - len(unfinished)} of {len(runs)}."
        )
    elif failed := sum(run.status != Status.SUCCEEDED for run in runs):
        yield ChecklistItem("failed", f"Reference runs that failed: {failed} of {len(runs)}.")
    elif any(run.is_outdated or run.settings != challenges[run.problem.slug].settings() for run in runs):
        yield ChecklistItem(
            "caution", "The challenge has changed since the reference entries ran. Run them again."
        )
    elif runs:
        yield ChecklistItem("succeeded", f"All {len(runs)} reference runs succeeded.")
    else:
        yield ChecklistItem("caution", "No reference entry has been run.")


def _teams(competition: Competition) -> ChecklistItem:
    if competition.registration != Registration.INVITE_ONLY:
        return ChecklistItem("succeeded", "Teams can register themselves once it is open.")
    if count := competition.teams.filter(is_house=False, is_baseline=False).count():
        return ChecklistItem("succeeded", f"Teams: {count}.")
    return ChecklistItem("caution", "It is invite only, and has no teams yet.")
