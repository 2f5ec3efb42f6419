"""The organizer's controls for rounds. Each may raise Refusal, and then changes nothing."""

from django.utils import timezone

from competitions.extensions import Control
from competitions.models import Phase
from competitions.phases.controls import changing
from competitions.refusal import Refusal
from formats.ladder import services
from formats.ladder.models import Round


def pause(phase: Phase) -> None:
    """Stop rounds from starting automatically. Matches that are already drawn are still played."""
    with changing(phase) as current:
        current.rounds_paused = True


def resume(phase: Phase) -> None:
    with changing(phase) as current:
        current.rounds_paused = False


def run_round(phase: Phase) -> Round | None:
    with changing(phase) as current:
        return services.start_round(current)


def converge(phase: Phase, count: int) -> None:
    """Freeze the entries, play this many more rounds back to back, and then no more."""
    with changing(phase) as current:
        if current.state(timezone.now()) == "upcoming" or not services.active_entries(current):
            raise Refusal("no_entries", "There is nothing to converge before the first entry has passed.")
        current.uploads_frozen, current.rounds_paused, current.rounds_left = True, False, count


def follow_clock(phase: Phase) -> None:
    """Undo `converge`, except that uploads stay frozen."""
    with changing(phase) as current:
        current.rounds_left = None


CONTROLS = {
    "pause": Control(
        pause,
        "Pause rounds",
        "No round starts by itself. The current round is played to its end, and teams can still submit.",
        "Paused the rounds of {phase}.",
    ),
    "resume": Control(
        resume,
        "Resume rounds",
        "If a round was missed, one starts at once.",
        "Resumed the rounds of {phase}.",
    ),
    "run_round": Control(
        run_round,
        "Run a round now",
        "Every team's current entry plays a rated round at once, even if rounds are paused.",
        "Started a round of {phase}.",
    ),
    "converge": Control(
        converge,
        "Play the last rounds",
        "Uploads are frozen. Podium then plays {number} more round{s} back to back, and no others.",
        "Froze the uploads of {phase}, and started its last {number} round{s}.",
        ("rounds", 20, 10_000),
    ),
    "follow_clock": Control(
        follow_clock,
        "Back to the clock",
        "Rounds follow the schedule again. Uploads stay frozen.",
        "The rounds of {phase} follow the schedule again.",
    ),
}
