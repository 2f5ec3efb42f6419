"""Works out a phase's current state, and the event that its countdown shows."""

from dataclasses import dataclass
from datetime import datetime

from competitions import extensions
from competitions.models import Phase


@dataclass(frozen=True)
class Moment:
    phase: Phase
    state: str
    current: Phase  # the competition's current phase, which may differ from `phase`
    event: str = ""  # such as "Ends"
    at: datetime | None = None

    @classmethod
    def of(cls, phase: Phase, now: datetime) -> "Moment":
        moment = cls._by_calendar(phase, now)
        for extension in () if phase.competition.stoppage else extensions.of(phase.competition):
            moment = extension.moment(moment, now)
        return moment

    @classmethod
    def _by_calendar(cls, phase: Phase, now: datetime) -> "Moment":
        competition = phase.competition
        current, coming = competition.current_phase(now), competition.coming_phase(now)
        state = competition.state(now) if phase == current else phase.state(now)
        if state == "upcoming":
            return cls(phase, state, current, "Starts", phase.starts_at)
        if state == "between" and coming:
            return cls(phase, state, current, f"{coming.title} starts", coming.starts_at)
        if state in ("open", "frozen"):
            is_hidden = state == "open" and phase.is_blind and not phase.is_revealed
            return cls(phase, "blind" if is_hidden else state, current, "Ends", phase.ends_at)
        return cls(phase, state, current)
