"""The control room, the checklist before opening, and the audit log."""

from collections.abc import Iterator

from django.core.paginator import Paginator
from django.db.models import Min, QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from competitions.admin.desk import Desk, desk_page
from competitions.limits import spell
from competitions.models import Batch, Competition, Run, Signal, Submission
from competitions.schedules.contract import Purpose
from competitions.services import blind, checklist, rejudging, runs, timing, workers
from competitions.services.refusal import Refusal

MOST_ROWS = 15
PAGE_ROWS = 100
STEPS = {"cancel": (runs.cancel, "Cancelled"), "retry": (runs.retry, "Queued again")}


@desk_page("", "room")
def room(desk: Desk) -> HttpResponse:
    competition, now = desk.competition, timezone.now()
    own = Run.objects.filter(phase__competition=competition).exclude(purpose=Purpose.CHECK)
    if desk.action:
        return _step(desk, own)
    listed = own.select_related("submission__team", "attempt__team", "batch", "case", "phase__competition")
    waiting = own.filter(state=Run.State.QUEUED)
    oldest = (
        waiting.filter(batch=None, due_at__lte=now)
        .exclude(purpose=Purpose.FINAL)
        .aggregate(at=Min("due_at"))["at"]
    )
    running = Run.objects.filter(state=Run.State.RUNNING)
    failures = competition.submissions.filter(status__in=Submission.FAILURES).select_related("team")
    return desk.render(
        "room",
        "Control room",
        phase=competition.current_phase(now),
        needs=[need for need in _needs(competition, own) if need[0]],
        workers=[(worker, running.filter(worker=worker.name).count()) for worker in workers.heard_from()],
        mismatches=list(workers.mismatches(competition)),
        queued=waiting.count(),
        running=own.filter(state=Run.State.RUNNING).count(),
        age=spell(int((now - oldest).total_seconds())) if oldest else None,
        failed=failures.count(),
        unfinished=listed.filter(state__in=Run.UNFINISHED).order_by("-state", *Run.IN_TURN)[:MOST_ROWS],
        parked=listed.filter(state=Run.State.BROKEN).reverse()[:MOST_ROWS],
        cancelled=listed.filter(state=Run.State.CANCELLED, batch=None).reverse()[:5],
        failures=[(each, each.runs.exclude(verdict="").last()) for each in failures[:5]],
    )


def _step(desk: Desk, own: QuerySet[Run]) -> HttpResponse:
    if desk.action == "retry_all":
        return desk.done(
            f"Broken runs queued again: {sum(map(runs.retry, own.filter(state=Run.State.BROKEN)))}."
        )
    key = desk.request.POST.get("run", "")
    run = own.filter(pk=key).first() if key.isdecimal() else None
    if not (run and desk.action in STEPS and STEPS[desk.action][0](run)):
        raise Refusal("no_change", "That run has moved on meanwhile.")
    return desk.done(f"{STEPS[desk.action][1]}: {run.submission or run}.")


def _needs(competition: Competition, own: QuerySet[Run]) -> Iterator[tuple[int, str, str]]:
    """What waits for the organizer: how many, what, and where to deal with it."""

    def listing(model: str, query: str) -> str:
        return (
            f"{reverse(f'admin:podium_competitions_{model}_changelist')}?{query}__id__exact={competition.pk}"
        )

    def page(name: str, query: str = "") -> str:
        return reverse(f"admin:desk-{name}", args=[competition.slug]) + query

    batches = Batch.objects.filter(Batch.OPEN_REJUDGE, phase__competition=competition)
    signals = Signal.objects.filter(attempt__phase__competition=competition, is_open=True)
    yield (
        own.filter(state=Run.State.HELD).count(),
        "Held reviews",
        listing("heldreview", "phase__competition"),
    )
    yield own.filter(state=Run.State.BROKEN).count(), "Broken runs", "#broken"
    retried = own.filter(state=Run.State.QUEUED, attempts__gt=0).exclude(trouble="")
    if latest := retried.order_by("due_at").last():
        cause = latest.trouble.strip().rpartition("\n")[2][:400]  # of a traceback, the last line
        yield retried.count(), f"Runs that wait for a retry after a platform failure. {cause}", "#queue"
    stale = "Boards whose scoring failed; see the server's log. After renaming a metric, rejudge"
    yield competition.phases.filter(board__is_stale=True).count(), stale, page("rejudge")
    for phase in competition.phases.filter(board__rank_changes__isnull=False):
        yield 1, f"An upgrade changed ranks in {phase}", page("standings", f"?phase={phase.slug}")
    yield competition.messages.filter(text="", is_withdrawn=False).count(), "Open questions", page("messages")
    pending = competition.teams.filter(is_pending=True).count()
    yield pending, "Teams that await approval", listing("team", "is_pending__exact=1&competition")
    yield signals.count(), "Fair-play signals", listing("signal", "attempt__phase__competition")
    yield batches.count(), "Rejudges to apply or discard", page("rejudge")
    outdated = rejudging.outdated(competition).count()
    yield outdated, "Results of an outdated version or settings", page("rejudge", "?outdated=on")
    for phase in competition.phases.filter(is_blind=True, is_seated=False, starts_at__lte=timezone.now()):
        if (before := phase.previous()) and (refusal := blind.obstacle(before)):
            yield 1, f"{phase} cannot begin. {refusal}", listing("submission", "competition")


@desk_page("checklist/", "checklist")
def before_opening(desk: Desk) -> HttpResponse:
    competition = desk.competition
    if desk.action == "check":
        checklist.run_references(competition)
        return desk.done("The reference entries are being run.")
    if desk.action == "open":
        timing.open_competition(competition, starts_now="starts_now" in desk.request.POST)
        return desk.done(f"{competition} is open.", reverse("admin:desk-room", args=[competition.slug]))
    items, phases = checklist.items(competition), list(competition.phases.all())
    return desk.render(
        "checklist",
        "Checklist",
        items=items,
        runs=checklist.reference_runs(competition),
        phases=phases,
        is_late=phases[0].starts_at < timezone.now(),
        is_clear=not any(item.state in ("failed", "waiting") for item in items),
    )


@desk_page("audit/", "audit")
def audit_log(desk: Desk) -> HttpResponse:
    wanted = desk.request.GET.get("q", "").replace("\0", "")
    everything = desk.competition.audit.all()
    found = everything.filter(what__icontains=wanted) | everything.filter(who__icontains=wanted)
    return desk.render(
        "audit",
        "Audit log",
        q=wanted,
        page=Paginator(found, PAGE_ROWS).get_page(desk.request.GET.get("page")),
    )
