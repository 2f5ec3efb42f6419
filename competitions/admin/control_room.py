"""The control room: the one page for the day of the event, with its state, clock, queue and actions."""

from collections.abc import Iterator

from django.db.models import Min, QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone

from competitions import extensions
from competitions.admin import controls
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.scope import list_url
from competitions.boards import board_store
from competitions.judging import rejudging, runs, workers
from competitions.models import Batch, Competition, HeldReview, Run, Submission, Team
from competitions.phases import blind_finals
from competitions.phases.countdown import Moment
from competitions.phases.lookup import chosen_phase
from competitions.phases.next_step import next_step
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from competitions.submissions.cooldown_and_limits import format_duration
from competitions.wording import counted

MAX_ROWS = 15
RUN_ACTIONS = {"cancel": (runs.cancel, "Cancelled {}."), "retry": (runs.retry, "Queued {} again.")}


@competition_page("", "room")
def room(visit: AdminVisit) -> HttpResponse:
    competition, now = visit.competition, timezone.now()
    all_runs = Run.objects.filter(phase__competition=competition).exclude(purpose=Purpose.CHECK)
    phase = chosen_phase(competition, visit.request.GET.get("phase"))
    if visit.action in (*RUN_ACTIONS, "retry_all"):
        return _act_on_runs(visit, all_runs)
    if visit.action:
        return controls.act(visit, phase)
    listed = all_runs.select_related("submission__team", "batch", "phase__competition")
    listed = listed.prefetch_related("input", "cause")
    waiting = all_runs.filter(state=Run.State.QUEUED)
    due = waiting.filter(batch=None, due_at__lte=now).exclude(purpose=Purpose.FINAL)
    oldest = due.aggregate(at=Min("due_at"))["at"]
    running = Run.objects.filter(state=Run.State.RUNNING)
    failures = competition.submissions.filter(status__in=Submission.FAILURES).select_related("team")
    return visit.render(
        "room",
        "Control room",
        **controls.context(phase),
        phase=phase,
        moment=Moment.of(phase, now),
        next_step=next_step(phase, now),
        needs=[alert for alert in _alerts(competition, all_runs) if alert[0]],
        workers=[(worker, running.filter(worker=worker.name).count()) for worker in workers.recently_seen()],
        mismatches=list(workers.mismatches(competition)),
        queued=waiting.count(),
        running=all_runs.filter(state=Run.State.RUNNING).count(),
        age=format_duration(int((now - oldest).total_seconds())) if oldest else None,
        failed=failures.count(),
        unfinished=listed.filter(state__in=Run.UNFINISHED).order_by("-state", *Run.IN_TURN)[:MAX_ROWS],
        parked=listed.filter(state=Run.State.BROKEN).reverse()[:MAX_ROWS],
        cancelled=listed.filter(state=Run.State.CANCELLED, batch=None).reverse()[:5],
        failures=[(each, each.runs.exclude(verdict="").last()) for each in failures[:5]],
    )


def _act_on_runs(visit: AdminVisit, all_runs: QuerySet[Run]) -> HttpResponse:
    if visit.action == "retry_all":
        count = sum(map(runs.retry, all_runs.filter(state=Run.State.BROKEN)))
        return visit.done(f"Queued {counted(count, 'broken run')} again.")
    key = visit.request.POST.get("run", "")
    run = all_runs.filter(pk=key).first() if key.isdecimal() else None
    if not (run and visit.action in RUN_ACTIONS and RUN_ACTIONS[visit.action][0](run)):
        raise Refusal("no_change", "That run has moved on meanwhile.")
    name = f"{run.title.lower()} by {run.submission.team}" if run.submission else run.title.lower()
    return visit.done(RUN_ACTIONS[visit.action][1].format(name))


def _alerts(competition: Competition, all_runs: QuerySet[Run]) -> Iterator[tuple[int, str, str]]:
    """Yield a count, a description and a URL for each kind of thing that awaits the organizer."""

    def page(name: str, query: str = "") -> str:
        return reverse(f"admin:competition-{name}", args=[competition.slug]) + query

    batches = Batch.objects.filter(Batch.OPEN_REJUDGE, phase__competition=competition)

    yield all_runs.filter(state=Run.State.HELD).count(), "Held reviews", list_url(HeldReview, competition)
    yield all_runs.filter(state=Run.State.BROKEN).count(), "Broken runs", "#broken"
    retried = all_runs.filter(state=Run.State.QUEUED, tries__gt=0).exclude(trouble="")
    if latest := retried.order_by("due_at").last():
        cause = latest.trouble.strip().rpartition("\n")[2][:400]  # the last line of a traceback
        yield retried.count(), f"Runs that wait for a retry after a platform failure. {cause}", "#queue"
    stale = "Boards whose scoring failed; see the server's log. After renaming a metric, rejudge"
    yield sum(map(board_store().is_stale, competition.phases.all())), stale, page("rejudge")
    for phase in competition.phases.filter(board__rank_changes__isnull=False):
        yield 1, f"An upgrade changed ranks in {phase}", page("standings", f"?phase={phase.slug}")
    yield competition.messages.filter(text="", is_withdrawn=False).count(), "Open questions", page("messages")
    pending = competition.teams.filter(is_pending=True).count()
    yield pending, "Teams that await approval", f"{list_url(Team, competition)}&is_pending__exact=1"
    repeated = competition.submissions.exclude(same_as=None).count()
    yield (
        repeated,
        "Entries that a rival had handed in",
        f"{list_url(Submission, competition)}&flag=duplicate",
    )
    for extension in extensions.of(competition):
        yield from extension.alerts(competition)
    yield batches.count(), "Rejudges to apply or discard", page("rejudge")
    outdated = rejudging.outdated(competition).count()
    yield outdated, "Results of an outdated version or settings", page("rejudge", "?outdated=on")
    for phase in competition.phases.filter(is_blind=True, is_seated=False, starts_at__lte=timezone.now()):
        if (before := phase.previous()) and (refusal := blind_finals.obstacle(before)):
            yield 1, f"{phase} cannot begin. {refusal}", list_url(Submission, competition)
