"""States a phase's rules for submitting as sentences, for pages and the starter kit."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize

from challenges.contracts.requests import Audience
from competitions.judging import workers
from competitions.models import Phase
from competitions.submissions.cooldown_and_limits import format_duration

READERS = {
    Audience.NOBODY: "Nobody can download your entry from this site, not even you. The server's operator has "
    "it in the data folder and its backups.",
    Audience.ORGANIZER: "Your entry can be read by the organizers.",
    Audience.OWNER: "Your entry can be read by your team and the organizers.",
    Audience.PUBLIC: "Your entry can be read by anyone, once it has succeeded.",
}


def for_submitting(phase: Phase) -> Iterator[str]:
    competition = phase.competition
    has_images = any(each.image for each in competition.problems.all())  # an image has compilers of its own
    yield from competition.plugins.kind.terms(None if has_images else workers.abilities())
    if phase.admits:
        yield f"Only the top {phase.admits} of {phase.ranking_phase()} take part."
    if daily := phase.daily_limit:
        day = f"from midnight to midnight in {competition.time_zone}"
        yield f"Your team may submit {daily} time{pluralize(daily)} a day, {day}."
    if total := phase.total_limit:
        yield f"Your team may submit {total} time{pluralize(total)} in this phase."
    if phase.cooldown_seconds:
        yield f"After an entry is scored, your team waits {format_duration(phase.cooldown_seconds)}."
    if phase.failure_limit:
        window = format_duration(phase.failure_window_seconds)
        yield f"At most {phase.failure_limit} of your entries may fail in any {window}."
    if phase.in_flight_limit:
        yield f"At most {phase.in_flight_limit} of your entries may await a verdict at a time."
    if competition.is_reviewed:
        yield (
            "Before it runs, your source is sent to a language model, which looks for malware and tampering. "
            "It does not judge strategy."
        )
    own = (each.source_terms for each in competition.plugins.challenges.values())
    yield next(filter(None, own), READERS[Audience(phase.source_audience)])
    yield "A fault of the platform costs you nothing."
