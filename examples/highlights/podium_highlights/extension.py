from collections.abc import Callable
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from competitions.disclosure import Viewer
from competitions.events import Event, RecordBroken
from competitions.extensions import Extension, Tab
from competitions.models import Competition, Submission
from podium_highlights.models import Highlight


class Highlights(Extension):
    events = (RecordBroken,)

    def handle_event(self, event: Event) -> None:
        if isinstance(event, RecordBroken):
            submission = Submission.objects.get(
                competition=event.competition_id, number=event.submission_number
            )
            Highlight.objects.get_or_create(submission=submission)  # an event may arrive twice

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        return [Tab("Highlights", reverse("podium:highlights", args=[competition.slug]))]

    def periodic_tasks(self) -> dict[Callable[[], object], float]:
        return {delete_old_highlights: 5}


def delete_old_highlights() -> None:
    Highlight.objects.filter(is_pinned=False, created_at__lt=timezone.now() - timedelta(days=1)).delete()
