"""The control room's actions on a phase, such as pausing, extending, freezing and ending it."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from competitions import extensions
from competitions.admin.competition_page import AdminVisit
from competitions.boards import board_store
from competitions.extensions import Control
from competitions.models import Competition, Phase, Run
from competitions.phases import controls, finals, timing
from competitions.phases.local_times import format_time
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose

PREVIEW_ROWS = 20
TIMES = {"starts_at": "starts", "ends_at": "ends", "board_frozen_at": "freezes its board"}

CONTROLS = {
    "pause_phase": Control(
        timing.pause,
        "Pause the phase",
        "No new upload, counted attempt or round starts. Those in progress finish, and the clock keeps "
        "running. If the phase has an end, you can add the lost time when you resume.",
        "Paused {phase}.",
    ),
    "resume_phase": Control(
        partial(timing.resume, gives_time_back=False),
        "Resume",
        "The pause ends, and the end of the phase stays as it is.",
        "Resumed {phase}.",
    ),
    "resume_later": Control(
        partial(timing.resume, gives_time_back=True),
        "Resume and add the lost time",
        "The pause ends, and the end of the phase moves later by the length of the pause.",
        "Resumed {phase}, and added the lost time.",
    ),
    "begin_now": Control(
        timing.begin_now,
        "Start the phase now",
        "It starts at once, and keeps its length.",
        "Started {phase}.",
    ),
    "extend": Control(
        timing.extend,
        "Extend the phase",
        "Teams get {number} more minute{s}. If the phase has ended, it opens again, and they count from now.",
        "Extended {phase} by {number} minute{s}.",
        ("minutes", 15, 1_000_000),
    ),
    "end_now": Control(
        timing.end_now,
        "End the phase now",
        "No more entries are accepted, from any team. Entries that have arrived are still judged. "
        "To open the phase again, extend it.",
        "Ended {phase}. It takes no more entries.",
    ),
    "freeze": Control(
        controls.freeze,
        "Freeze uploads",
        "No more entries are accepted until you unfreeze. Existing entries and the board stay.",
        "Froze the uploads of {phase}.",
    ),
    "unfreeze": Control(
        controls.unfreeze, "Unfreeze uploads", "Teams may submit again.", "Unfroze the uploads of {phase}."
    ),
    "freeze_board": Control(
        controls.freeze_board,
        "Freeze the board",
        "Teams can still submit, but each new entry is seen only by its own team until you reveal the board.",
        "Froze the board of {phase}.",
    ),
    "reveal": Control(
        controls.reveal,
        "Reveal the board",
        "Everybody sees all results at once, also on the projector.",
        "Revealed the board of {phase}.",
    ),
    "hide_again": Control(
        controls.hide_again,
        "Undo the reveal",
        "The public board hides the same results as before. Whoever looked has already seen them.",
        "Hid the board of {phase} again.",
    ),
    "seat_finalists": Control(
        controls.seat_finalists,
        "Add missing teams",
        "Each team that has a final entry and is not in the final, such as a reinstated team, is added.",
        "Every team with a final entry is now in {phase}.",
    ),
    "start_final": Control(
        controls.start_final,
        "Run the final",
        "Each team on the board has its final entry run on the test cases. That closes the phase for good. "
        "The results stay hidden until you publish them.",
        "Started the final of {phase}.",
    ),
    "publish_final": Control(
        controls.publish_final,
        "Publish the final",
        "The final appears above the standings for everybody, and gives the places. Uploads and rounds stop.",
        "Published the final of {phase}.",
    ),
    "withdraw_final": Control(
        controls.withdraw_final,
        "Withdraw the final",
        "The final is removed from the board. Uploads and rounds stay stopped.",
        "Withdrew the final of {phase}.",
    ),
}


class ControlForm(forms.Form):
    """The chosen action, with a field for each control that takes a number."""

    def __init__(self, competition: Competition, data: Any = None) -> None:
        super().__init__(data)
        self.controls = dict(CONTROLS)
        for extension in extensions.of(competition):
            self.controls |= extension.controls()
        self.fields["action"] = forms.ChoiceField(
            choices=[(name, name) for name in self.controls],
            error_messages={"invalid_choice": "This competition has no such control."},
        )
        for name, initial, maximum in filter(None, (each.number for each in self.controls.values())):
            errors = ("required", "invalid", "min_value", "max_value")
            self.fields[name] = forms.IntegerField(
                required=bool(data) and data["action"] in self._controls_with(name),
                min_value=1,
                max_value=maximum,
                initial=initial,
                widget=UnfoldAdminIntegerFieldWidget,
                error_messages=dict.fromkeys(errors, f"Say how many more {name}, from 1 to {maximum:,}."),
            )

    def _controls_with(self, field: str) -> list[str]:
        return [name for name, each in self.controls.items() if each.number and each.number[0] == field]


def act(visit: AdminVisit, phase: Phase) -> HttpResponse:
    """Carry out the posted control, once the organizer has confirmed it. Raises Refusal."""
    competition = visit.competition
    if not (form := ControlForm(competition, visit.request.POST)).is_valid():
        raise Refusal("invalid", str(next(iter(form.errors.values()))[0]))
    control, before = form.controls[visit.action], _calendar(competition)
    numbers = [form.cleaned_data[control.number[0]]] if control.number else []
    control.action(phase, *numbers)
    number = next(iter(numbers), "")
    values = {"phase": phase, "number": number, "s": "s" * (number != 1)}
    moved = list(_moved_times(competition, before))
    question = f"{control.label}?" if competition.phases.count() == 1 else f"{phase}: {control.label}?"
    visit.confirm(question, control.effect.format(**values), *moved, button=control.label)
    return visit.done(" ".join([control.message.format(**values), *moved]), visit.request.get_full_path())


def _calendar(competition: Competition) -> dict[tuple[Phase, str], datetime | None]:
    return {(phase, name): getattr(phase, name) for phase in competition.phases.all() for name in TIMES}


def _moved_times(competition: Competition, before: dict[tuple[Phase, str], datetime | None]) -> Iterator[str]:
    """Yield a sentence for each future time that has changed."""
    for (phase, name), moment in _calendar(competition).items():
        if moment and moment != before[phase, name] and moment > timezone.now():
            yield f"{phase} {TIMES[name]} on {format_time(moment, competition.time_zone)}."


def context(phase: Phase) -> dict[str, Any]:
    """Return what the control room needs to offer the phase's controls."""
    competition, now = phase.competition, timezone.now()
    table = phase.plugins.scoring.final_table(phase.plugins.measures)
    state = phase.state(now)
    is_settled = state in ("frozen", "closed") and not phase.runs.filter(state__in=Run.UNFINISHED).exists()
    rows = board_store().final_preview(phase, PREVIEW_ROWS)[1] if table and is_settled else []
    teams = competition.teams.in_bulk([row.team for _, row in rows])
    final_runs = phase.runs.filter(purpose=Purpose.FINAL, batch=None)
    return {
        "form": ControlForm(competition),
        "state": state,
        "is_settled": is_settled,
        "is_hiding": phase.hides(now),
        "final": table,
        "has_final": finals.is_planned(phase),
        "final_runs": finals.is_played(phase)
        and {"total": final_runs.count(), "done": final_runs.filter(state=Run.State.DONE).count()},
        "preview": [(rank, teams[row.team], row) for rank, row in rows],
    }
