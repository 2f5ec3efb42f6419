"""Turns events into webhooks' payloads. A payload has only what any visitor of the competition may see."""

import re
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from competitions import disclosure, events
from competitions.models import Competition, Submission, results_in
from leaderboards.number_format import figure

Payload = dict[str, Any]

# Slack and Discord escape differently, and neither can escape a mention. Full-width forms mean nothing.
MARKUP = re.compile(r"[@#<>*_~`|\[\]\\&:]|\.(?=[^\W\d])")
FULL_WIDTH_OFFSET = 0xFEE0


def inert(text: object) -> str:
    """Return one line that a chat shows as it is, with no mention, formatting or link."""
    return MARKUP.sub(lambda found: chr(ord(found[0]) + FULL_WIDTH_OFFSET), " ".join(str(text).split()))


def test(competition: Competition) -> Payload:
    return _payload(competition, "webhook.test", "This is a test.", {})


def of(competition: Competition, event: events.Event) -> Payload | None:
    """Return the event's payload, or None if the public may not know of the event."""
    match event:
        case events.SubmissionScored():
            return _scored(competition, event)
        case events.MatchPlayed():
            return _played(competition, event)
        case events.RecordBroken():
            return _record(competition, event)
        case events.MessageSent():
            return _announcement(competition, event)
        case events.PhaseChanged() if phase := competition.phases.filter(pk=event.phase_id).first():
            data = {"phase": phase.slug, "state": event.state}
            return _payload(competition, "phase.changed", f"{inert(phase)} is {event.state}.", data)
        case events.RoundOpened() if phase := competition.phases.filter(pk=event.phase_id).first():
            data = {"phase": phase.slug, "title": event.title, **event.details}  # type: ignore[dict-item]
            return _payload(competition, "round.opened", f"{inert(event.title)} has opened.", data)
    return None


def _scored(competition: Competition, event: events.SubmissionScored) -> Payload | None:
    published = disclosure.submissions(disclosure.VISITOR, competition).filter(pk=event.submission_id)
    if not (shown := next(iter(disclosure.mentions(published)), None)):
        return None
    entry = {"team": shown.team, "team_id": shown.team_id, "submission": shown.number}
    entry |= {"score": shown.rounded_score, "grade": shown.grade}
    outcome = shown.grade.replace("_", " ") or (
        "passed" if shown.score is None else figure(shown.rounded_score)
    )
    text = f"Submission {shown.number} by {inert(shown.team)}: {inert(outcome)}."
    data = {"phase": published[0].phase.slug, "problem": shown.problem, "match": None, "entries": [entry]}
    return _payload(competition, "result.published", text, data, published[0].get_absolute_url())


def _played(competition: Competition, event: events.MatchPlayed) -> Payload | None:
    result = competition.results.filter(pk=event.result_id, is_final=False).first()
    if not (result and result.run and results_in(result.phase, is_public=True).filter(pk=result.pk).exists()):
        return None
    entries = [
        {"team": seat.submission.team.name, "team_id": seat.submission.team_id}
        | {"submission": seat.submission.number, "score": seat.score, "grade": ""}
        for seat in result.run.seats.select_related("submission__team")
    ]
    scores = ", ".join(f"{inert(each['team'])} {figure(each['score'])}" for each in entries)
    text = f"{f'Match {result.match}' if result.match else inert(result.problem)}: {scores}."
    data = {"phase": result.phase.slug, "problem": result.problem, "match": result.match, "entries": entries}
    return _payload(competition, "result.published", text, data)


def _record(competition: Competition, event: events.RecordBroken) -> Payload | None:
    if (holder := public_record(competition, event)) is None:
        return None
    data = {"phase": holder.phase.slug, "team": holder.team.name, "team_id": holder.team_id}
    data |= {"submission": holder.number, "score": event.score}
    text = f"{inert(holder.team.name)} set a new record: {figure(event.score)}."
    return _payload(competition, "record.broken", text, data)


def public_record(competition: Competition, event: events.RecordBroken) -> Submission | None:
    """Return the submission that set the record, unless a freeze has hidden it since."""
    return competition.submissions.filter(Submission.PUBLISHED, number=event.submission_number).first()


def _announcement(competition: Competition, event: events.MessageSent) -> Payload | None:
    if not (
        message := disclosure.messages(disclosure.VISITOR, competition).filter(pk=event.message_id).first()
    ):
        return None
    text = (
        f"Question: {inert(message.question)}\nAnswer: {message.text}" if message.question else message.text
    )
    data = {"question": message.question, "text": message.text}
    path = reverse("podium:messages", args=[competition.slug])
    return _payload(competition, "announcement.published", text, data, path)


def _payload(competition: Competition, kind: str, text: str, data: dict[str, Any], path: str = "") -> Payload:
    url = settings.PODIUM_URL + (path or competition.get_absolute_url())
    return {
        "type": kind,
        "timestamp": timezone.now().isoformat(),
        "text": f"{inert(competition.title)}: {text}",
        "data": {"competition": competition.slug, "url": url, **data},
    }
