"""Tells an organizer what to do next to bring a phase to its final results."""

from datetime import datetime

from competitions import extensions
from competitions.models import Phase, Submission
from competitions.phases import admission, finals
from competitions.phases.countdown import Moment


def next_step(phase: Phase, now: datetime) -> str:
    state, has_final = phase.state(now), finals.is_planned(phase)
    if state == "upcoming":
        return "The phase starts by itself at its time. You can also start it now."
    if state == "paused":
        return "Resume the phase when you are ready."
    if reason := admission.undecided(phase):
        return f"The phase admits only the top {phase.admits}, so it waits. {reason}"
    if state == "open" and Moment.of(phase, now).state == "closed":
        return "Nothing more is scheduled. End the phase to finish the competition."
    if state == "open":
        ending = (
            "The phase ends by itself." if phase.ends_at else "The phase has no end, so end it when you like."
        )
        return f"{ending} Its final comes after that." if has_final else ending
    if phase.submissions.filter(status__in=Submission.UNFINISHED).exists():
        return "Wait for the last entries to be judged."
    for extension in () if phase.final_at else extensions.of(phase.competition):
        if step := extension.next_step(phase):
            return step
    if phase.hidden_from:
        return "Reveal the board when you are ready."
    if has_final and not (phase.final_at or phase.has_open_seeds):
        is_due = finals.is_played(phase) and not phase.final_started_at
        return "Run the final." if is_due else "Publish the final once the queue is empty."
    if state == "frozen":
        return "End the phase, or unfreeze its uploads."
    if coming := phase.competition.coming_phase(now):
        return f"{coming} starts by itself at its time."
    if phase.competition.archive:
        return "The results are final. Download them, and the public archive, under Afterwards."
    return "The results are final. Download them, and make the public archive, under Afterwards."
