"""Drafting, reviewing and publishing a playbook. Each step may raise Refusal."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import pairwise
from statistics import median
from typing import Any

from django.db import transaction
from django.utils import timezone

from competitions import disclosure
from competitions.boards import board_store
from competitions.models import Phase
from competitions.refusal import Refusal
from formats.season import visibility
from formats.season.contracts.challenge import tools_of
from formats.season.contracts.schedule import CalendarSchedule
from formats.season.contracts.watermarks import ANY_TOKEN, marks_in
from formats.season.models import Playbook

MAX_EXCERPTS_LENGTH = 20_000
OPENING_CALLS = 3


def new_draft(phase: Phase) -> Playbook:
    """Return an unsaved playbook, drafted from the replays of the season's winner."""
    plugins, last = phase.plugins, phase.windows.last()
    if last is None or not isinstance(plugins.schedule, CalendarSchedule):
        raise Refusal("no_season", "Only a phase with windows has a playbook.")
    unscored = phase.attempts.filter(window__isnull=False, runs__result=None)
    if timezone.now() < last.closes_at or unscored.exists():
        message = "The winner is known once the last window has closed and is scored."
        raise Refusal("season_unfinished", message)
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
        due_at=last.closes_at + timedelta(days=plugins.schedule.playbook_days),
        draft=_draft_text(replays, tools_of(plugins.challenges), plugins.schedule.call_budget),
    )


def offer_excerpts(playbook: Playbook, excerpts: str) -> None:
    excerpts = excerpts.replace("\r\n", "\n")  # a browser counts a line break once, and sends two characters
    if len(excerpts) > MAX_EXCERPTS_LENGTH or "\0" in excerpts:
        raise Refusal("invalid", f"Offer plain text of at most {MAX_EXCERPTS_LENGTH:,} characters.")
    Playbook.objects.filter(pk=playbook.pk).update(excerpts=excerpts)


def consent(playbook: Playbook, digest: str) -> None:
    with _lock_unchanged(playbook, digest) as current:
        current.consented = digest


def withdraw_consent(playbook: Playbook) -> None:
    Playbook.objects.filter(pk=playbook.pk).update(consented="", published="")


def review(playbook: Playbook, digest: str, reviewer_id: int) -> None:
    with _lock_unchanged(playbook, digest) as current:
        current.reviewed, current.reviewer_id = digest, reviewer_id


def publish(playbook: Playbook, digest: str) -> None:
    with _lock_unchanged(playbook, digest) as current:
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
def _lock_unchanged(playbook: Playbook, digest: str) -> Iterator[Playbook]:
    with transaction.atomic():
        current = Playbook.objects.select_for_update().get(pk=playbook.pk)
        if current.digest != digest:
            raise Refusal("text_changed", "The text has changed since you opened it. Read it again.")
        yield current
        current.save()


def _draft_text(replays: Sequence[Mapping[str, Any]], tools: Collection[str], budget: int) -> str:
    """Write a first draft from one or more replays.

    It uses only counts and tool names, so it holds no challenge content. A name that is not in `tools` is the
    agent's own text, and is left out.
    """
    attempts = [[call for call in replay["calls"] if call["tool"] in tools] for replay in replays]
    calls = [call for attempt in attempts for call in attempt]
    failed = [call for call in calls if "error" in call["result"]]
    repeats = sum(
        "error" in one["result"] and (one["tool"], one["arguments"]) == (other["tool"], other["arguments"])
        for attempt in attempts
        for one, other in pairwise(attempt)
    )
    openings = Counter(tuple(call["tool"] for call in each[:OPENING_CALLS]) for each in attempts if each)
    [(opening, times)] = openings.most_common(1) or [((), len(attempts))]
    seconds = median(attempt[-1]["seconds"] if attempt else 0 for attempt in attempts)
    submitted = sum(replay["ending"] == "submitted" for replay in replays)
    shares = (
        f"| `{tool}` | {count / len(attempts):.1f} | {count / len(calls):.0%} |"
        for tool, count in Counter(call["tool"] for call in calls).most_common()
    )
    first_calls = ", ".join(f"`{tool}`" for tool in opening) or "none"
    notes = sum(bool(replay["note"]) for replay in replays)
    lines = [
        "## How the champion worked\n",
        f"These figures come from the replays of its counted attempts ({len(replays)}).\n",
        f"- **Budget.** Typically {median(map(len, attempts)):g} of {budget} calls, in {seconds:.0f} s.",
        f"- **Opening.** Its usual first calls were {first_calls} ({times} of {len(attempts)} attempts).",
        f"- **Errors.** {len(failed)} of {len(calls)} calls failed. It repeated {repeats} of those.",
        f"- **Finishing.** It ended {submitted} of its attempts itself, and wrote a note in {notes}.\n",
        "| tool | calls in an attempt | share |",
        "| --- | --- | --- |",
    ]
    return "\n".join([*lines, *shares])
