"""Decides what a viewer may see of a run, whether it is shown under a submission or as a match."""

from collections.abc import Callable
from dataclasses import dataclass

from challenges.contracts.requests import Audience
from competitions import extensions
from competitions.disclosure.viewer import Viewer
from competitions.models import Run, Seat, Submission
from scoring.values import Status


@dataclass(frozen=True, kw_only=True)
class ShownArtifact:
    id: int
    name: str
    size: int
    digest: str
    path: str  # where to download it


@dataclass(frozen=True)
class Output:
    """A seat's log and resource use. Each field is None if the viewer may not read it."""

    log: str | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None

    @classmethod
    def of(cls, viewer: Viewer, seat: Seat) -> "Output":
        # An entry can print, or raise, whatever it saw of a hidden seed.
        audience = Audience.ORGANIZER if _is_secret(seat.run) else Audience.OWNER
        may_read = viewer.is_in(audience, seat.submission)
        return cls(seat.log, seat.cpu_seconds, seat.peak_memory_mb) if may_read else cls()

    def verdict(self, subject: Run | Seat) -> str:
        return f"{subject.verdict} {'' if self.log is None else subject.detail}".strip()


def status_of(run: Run) -> str:
    return Submission.Status.ERROR if run.state == Run.State.BROKEN else run.status or run.state


def artifacts(viewer: Viewer, run: Run, path: Callable[[int], str]) -> list[ShownArtifact]:
    # A team must not get a hidden seed's replay by failing on purpose.
    # Nor does it get any artifact of a hidden case, whatever audience the challenge sets.
    if (run.input_id or run.status != Status.SUCCEEDED) and not viewer.is_organizer and _is_secret(run):
        return []
    owners = [seat.submission for seat in run.seats.all()][: 1 if run.submission_id else None]
    return [
        ShownArtifact(id=each.key, name=each.name, size=each.size, digest=each.digest, path=path(each.key))
        for each in run.artifacts.all()
        if any(viewer.is_in(Audience(each.audience), owner) for owner in owners)
    ]


def _is_secret(run: Run) -> bool:
    return run.has_hidden_seeds and not any(each.shows_output(run) for each in extensions.installed())
