"""The checklist that an organizer sees before opening a competition."""

from django.db import transaction

from competitions.extensions import ChecklistItem
from competitions.judging import provisioning, queueing, reference_runs, workers
from competitions.models import Batch, Competition, Ledger, Run, Team
from competitions.plugins.plugin_set import Registration
from competitions.schedules.contract import Purpose
from competitions.setup import definitions
from scoring.values import Status


@transaction.atomic
def run_references(competition: Competition) -> None:
    """Queue the reference entries on the first phase's seeds, replacing any earlier check. None counts."""
    Ledger.lock(competition.pk)
    Batch.objects.filter(phase__competition=competition, kind=Batch.Kind.REFERENCES).delete()
    phase = competition.phases.all()[0]
    batch = phase.batches.create(kind=Batch.Kind.REFERENCES)
    challenges = competition.plugins.challenges
    runs = Run.objects.bulk_create(
        Run(
            phase=phase,
            problem=problem,
            batch=batch,
            key=batch.key_for(f"{problem}/{index}"),
            purpose=Purpose.CHECK,
            example=example,
            input=run_input,
            seeds=phase.seeds,
            retries=0,
            needs=provisioning.needs_of(problem),
            entered_at=batch.started_at,
            due_at=batch.started_at,
        )
        for problem in competition.problems.all()
        for index, (example, run_input) in enumerate(reference_runs.plan(phase, challenges[problem.slug]))
    )
    queueing.wake_workers(len(runs))


def stored_reference_runs(competition: Competition) -> list[Run]:
    runs = Run.objects.filter(phase__competition=competition, purpose=Purpose.CHECK)
    return list(runs.select_related("problem").prefetch_related("input"))


def items(competition: Competition) -> list[ChecklistItem]:
    added = definitions.extension_checks(competition)
    cautions = (ChecklistItem("caution", text) for text in definitions.own_cautions(competition))
    mismatches = (ChecklistItem("failed", text) for text in workers.mismatches(competition))
    references = [_references(competition)] if competition.plugins.kind.takes_uploads else []
    return [_worker(), *mismatches, *references, _teams(competition), *cautions, *added]


def _worker() -> ChecklistItem:
    active = list(workers.recently_seen())
    if all(each.trouble for each in active):
        trouble = active[0].trouble if active else ""
        return ChecklistItem("failed", f"No worker is taking work. {trouble}".strip())
    if unsandboxed := workers.unsandboxed().first():
        return ChecklistItem("caution", f"A worker is running with no sandbox: {unsandboxed}.")
    return ChecklistItem("succeeded", "A worker is running, and its sandbox has passed its self-test.")


def _references(competition: Competition) -> ChecklistItem:
    runs, challenges = stored_reference_runs(competition), competition.plugins.challenges
    done = sum(run.state not in Run.UNFINISHED for run in runs)
    if not runs:
        return ChecklistItem("caution", "No reference entry has been run.")
    if done < len(runs):
        return ChecklistItem("waiting", f"Reference runs that are done: {done} of {len(runs)}.")
    if failed := sum(run.status != Status.SUCCEEDED for run in runs):
        return ChecklistItem("failed", f"Reference runs that failed: {failed} of {len(runs)}.")
    current = {
        each.pk: (challenges[each.slug].settings(), each.resources_digest())
        for each in competition.problems.all()
    }
    if any(
        run.is_outdated or (run.settings, run.resources_digest) != current[run.problem_id] for run in runs
    ):
        text = "The challenge has changed since the reference entries ran. Run them again."
        return ChecklistItem("caution", text)
    return ChecklistItem("succeeded", f"All {len(runs)} reference runs succeeded.")


def _teams(competition: Competition) -> ChecklistItem:
    if competition.registration != Registration.INVITE_ONLY:
        return ChecklistItem("succeeded", "Teams can register themselves once it is open.")
    if count := competition.teams.filter(Team.ENTRANTS).count():
        return ChecklistItem("succeeded", f"Teams: {count}.")
    return ChecklistItem("caution", "It is invite only, and has no teams yet.")
