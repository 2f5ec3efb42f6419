"""A playbook's way from its draft to publication. Each step may raise Refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competitions import disclosure
from competitions.boards import board_store
from competitions.models import Phase
from competitions.refusal import Refusal
from formats.season import visibility
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.marks import ANY_TOKEN, marks_in
from formats.season.contracts.schedule import CalendarSchedule
from formats.season.models import Playbook
from formats.season.services.playbook_draft import draft

MAX_EXCERPTS_LENGTH = 20_000


def drafted(phase: Phase) -> Playbook:
    """An unsaved playbook, from the replays of the season's winner."""
    chosen, last = phase.competition.plugins, phase.windows.last()
    if last is None or not isinstance(chosen.schedule, CalendarSchedule):
        raise Refusal("no_season", "Only a phase with windows has a playbook.")
    if (
        timezone.now() < last.closes_at
        or phase.attempts.filter(window__isnull=False, runs__result=None).exists()
    ):
        raise Refusal(
            "season_unfinished", "The winner is known once the last window has closed and is scored."
        )
    if phase.hidden_from:
        raise Refusal("board_hidden", "The board is frozen. Reveal it first.")
    if not (ranking := board_store().ranking(phase)):
        raise Refusal("no_results", "Nobody has a result in this season.")
    own = visibility.attempts(disclosure.VISITOR, phase.competition).filter(phase=phase, team=ranking[0])
    shown = visibility.show_attempts(disclosure.VISITOR, list(own), with_replays=True)
    replays = [each.replay for each in shown if each.replay and not each.set_aside]
    return Playbook(
        phase=phase,
        team_id=ranking[0],
        due_at=last.closes_at + timedelta(days=chosen.schedule.playbook_days),
        draft=draft(replays, tools_of(chosen.challenges), chosen.schedule.call_budget),
    )


def offer_excerpts(playbook: Playbook, excerpts: str) -> None:
    if len(excerpts) > MAX_EXCERPTS_LENGTH or "\0" in excerpts:
        raise Refusal("invalid", f"Offer plain text of at most {MAX_EXCERPTS_LENGTH:,} characters.")
    Playbook.objects.filter(pk=playbook.pk).update(excerpts=excerpts)


def consent(playbook: Playbook, digest: str) -> None:
    with _as_read(playbook, digest) as current:
        current.consented = digest


def withdraw_consent(playbook: Playbook) -> None:
    Playbook.objects.filter(pk=playbook.pk).update(consented="", published="")


def review(playbook: Playbook, digest: str, reviewer_id: int) -> None:
    with _as_read(playbook, digest) as current:
        current.reviewed, current.reviewer_id = digest, reviewer_id


def publish(playbook: Playbook, digest: str) -> None:
    with _as_read(playbook, digest) as current:
        if not current.has_consent:
            raise Refusal("no_consent", "The bot's owner has not consented to this text.")
        if not current.is_reviewed:
            raise Refusal("no_review", "No challenge's author has reviewed this text.")
        if marks_in(current.text) or ANY_TOKEN.search(current.text):
            raise Refusal("has_secrets", "The text holds a canary, a watermark or a token. Have it removed.")
        current.published = digest


def unpublish(playbook: Playbook) -> None:
    Playbook.objects.filter(pk=playbook.pk).update(published="")


@contextmanager
def _as_read(playbook: Playbook, digest: str) -> Iterator[Playbook]:
    with transaction.atomic():
        current = Playbook.objects.select_for_update().get(pk=playbook.pk)
        if current.digest != digest:
            raise Refusal("text_changed", "The text has changed since you opened it. Read it again.")
        yield current
        current.save()
