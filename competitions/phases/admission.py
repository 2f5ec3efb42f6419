"""Admits to a phase only the top teams of an earlier phase."""

from django.utils import timezone

from competitions import extensions
from competitions.boards import board_store
from competitions.models import Phase, Run, Submission, Team
from competitions.phases import finals
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose
from competitions.submissions import pending_uploads


def unsettled(phase: Phase) -> str:
    """Return why the phase's public ranks can still change, for organizers, or else ""."""
    if phase.state(timezone.now()) != "closed":
        return f"{phase} has not ended."
    is_storing = phase.ends_at and pending_uploads.any_before(phase.competition.slug, phase.ends_at)
    if is_storing or phase.submissions.filter(status__in=Submission.UNDECIDED).exists():
        return f"Entries of {phase} have no verdict yet. Let them finish, or cancel them."
    if phase.runs.filter(state__in=Run.UNFINISHED, batch=None).exclude(purpose=Purpose.PRACTICE).exists():
        return f"{phase} is still being played."
    if phase.hidden_from or phase.runs.filter(is_hidden=True).exists():
        return f"{phase} has results that are hidden. Reveal them."
    if board_store().is_stale(phase):
        return f"The scoring of {phase} failed, so its board lacks results."
    if finals.is_planned(phase) and not (phase.final_at or phase.has_open_seeds):
        return f"The final of {phase} has not been published."
    steps = (each.next_step(phase) for each in extensions.of(phase.competition))
    step = "" if phase.final_at or phase.has_open_seeds else next(filter(None, steps), "")
    return step and f"{phase} is not over. {step}"


def undecided(phase: Phase) -> str:
    """Return why it is not known yet which teams the phase admits, for organizers, or "" if it is."""
    source = phase.ranking_phase() if phase.admits and not admitted(phase) else None
    return unsettled(source) if source else ""


def admitted(phase: Phase) -> set[int] | None:
    """Return the ids of the admitted teams, or None if the phase admits all. Tied teams all get in."""
    if not (phase.admits and (source := phase.ranking_phase())):
        return None
    for extension in extensions.of(phase.competition):
        if (fixed := extension.admitted_teams(phase)) is not None:
            return fixed
    ranks = {} if unsettled(source) else board_store().ranks(source)
    return {team for team, rank in ranks.items() if rank <= phase.admits}


def prepare(phase: Phase) -> None:
    """Call this before taking the lock. While the ranks are being recomputed, reading them first is slow."""
    if phase.admits and (source := phase.ranking_phase()) and board_store().is_updating(source):
        admitted(phase)


def refusal(team: Team, phase: Phase) -> Refusal | None:
    if (teams := admitted(phase)) is None or team.pk in teams:
        return None
    rule = f"Only the top {phase.admits} of {phase.ranking_phase()} take part in {phase}"
    if undecided(phase):
        return Refusal("not_open", f"{rule}, and those places are not decided yet.")
    return Refusal("not_admitted", f"{rule}, and your team is not among them.")
