"""The endpoints for load balancers and monitoring: /healthz, /readyz and /metrics."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from ipaddress import ip_address

from celery import current_app
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min, Sum
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from competitions import blobs
from competitions.judging import queue_order, workers
from competitions.models import Competition, Ledger, Run
from leaderboards.models import Tally
from podium.web import request_metrics

DISK_PROBE_BYTES = 64 * 1024
# These endpoints are public, so a reply has only these fixed sentences. The details go to the log.
CAUSES = {
    "database": "The database does not answer.",
    "disk": "The disk is full, or cannot be written to.",
    "files": "The file store does not answer.",
    "broker": "The message broker does not answer.",
    "workers": "No working worker has reported.",
    "judging": "Runs are waiting, and none is being judged.",
}

logger = logging.getLogger(__name__)


def _database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _disk() -> None:
    """Write a real file, because free space alone says nothing about quotas or inodes."""
    for folder in (settings.DATA, tempfile.gettempdir()):  # large uploads go to the temp folder
        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                file.write(bytes(DISK_PROBE_BYTES))
        except OSError as error:
            raise OSError(error.errno, f"{error.strerror}: {folder}") from None


def _broker() -> None:
    with closing(current_app.connection_for_write()) as broker:
        broker.ensure_connection(max_retries=0)


def _workers() -> None:
    if not workers.recently_seen().filter(trouble="").exists():
        raise LookupError("No healthy worker has reported recently.")


def _judging() -> None:
    if queue_order.is_stalled():
        raise LookupError(CAUSES["judging"])


PROBES: dict[str, Callable[[], object]] = {
    "database": _database,
    "disk": _disk,
    "files": blobs.probe,
    "broker": _broker,
    "workers": _workers,
    "judging": _judging,
}


def failing_parts(parts: Iterable[str]) -> dict[str, str]:
    found = {}
    for part in parts:
        try:
            PROBES[part]()
        except Exception as error:
            found[part] = getattr(error, "strerror", None) or str(error)
    return found


def _health_response(parts: Iterable[str]) -> JsonResponse:
    if failing := failing_parts(parts):
        logger.warning("Not healthy: %s", failing)
        causes = [CAUSES[part] for part in failing]
        return JsonResponse({"status": "failing", "parts": list(failing), "causes": causes}, status=503)
    return JsonResponse({"status": "ok"})


def health(request: HttpRequest) -> JsonResponse:
    return _health_response(["database"])


def readiness(request: HttpRequest) -> JsonResponse:
    return _health_response(PROBES)


class _Collector(Collector):
    """Reads the metrics from the database and shared files, so that all web processes report the same."""

    def collect(self) -> Iterator[Metric]:
        yield request_metrics.counts.metric()
        states, now = (*Run.UNFINISHED, *Run.PARKED), timezone.now()
        pending = Run.objects.filter(state__in=states)
        counts = dict(pending.order_by().values_list("state").annotate(Count("pk")))
        by_state = GaugeMetricFamily("podium_runs", "The runs that are not done.", labels=["state"])
        for state in states:
            by_state.add_metric([state.value], counts.get(state, 0))
        yield by_state
        oldest = Run.objects.filter(state=Run.State.QUEUED, due_at__lte=now).aggregate(at=Min("due_at"))["at"]
        healthy = workers.recently_seen().filter(trouble="")
        wait = (now - (oldest or now)).total_seconds()
        slots = healthy.aggregate(sum=Sum("slots"))["sum"] or 0
        stopped = sum(bool(each.stoppage) for each in Competition.objects.prefetch_related("problems"))
        boards = Tally.objects.filter(state=Tally.State.CURRENT, is_public=True)
        gauges = {
            "queue_wait_seconds": ("The age of the oldest queued run.", wait),
            "workers": ("The healthy workers that have reported recently.", healthy.count()),
            "worker_slots": ("The total slots of the healthy workers.", slots),
            "stale_boards": ("The boards whose scoring failed.", boards.filter(is_stale=True).count()),
            "updating_boards": (
                "The boards that are being recomputed.",
                boards.filter(is_updating=True).count(),
            ),
            "stopped_competitions": ("The competitions that a broken plugin has stopped.", stopped),
        }
        for name, (meaning, value) in gauges.items():
            yield GaugeMetricFamily(f"podium_{name}", meaning, value)
        totals = {
            # A freeze leaves gaps in the numbers of submissions and matches, so these are counted.
            "submissions": Competition.objects.values_list("slug").annotate(Count("submissions")),
            "records": Ledger.objects.values_list("competition__slug", "length"),
            "matches": Competition.objects.values_list("slug").annotate(Count("phases__runs__match")),
        }
        for name, by_competition in totals.items():
            counter = CounterMetricFamily(f"podium_{name}", f"The ledger's {name}.", labels=["competition"])
            for slug, count in by_competition:
                counter.add_metric([slug], count)
            yield counter


def metrics(request: HttpRequest) -> HttpResponse:
    """Serve Prometheus metrics. They are not public, because the counts would reveal what a freeze hides."""
    if token := settings.PODIUM_METRICS_TOKEN:
        may_read = constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")
    else:
        is_forwarded = any(name.lower().startswith(("x-forwarded-", "forwarded")) for name in request.headers)
        may_read = not is_forwarded and ip_address(request.META["REMOTE_ADDR"]).is_loopback
    if not may_read:
        raise Http404
    return HttpResponse(generate_latest(_Collector()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
