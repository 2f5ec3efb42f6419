"""The Controls page, where an organizer pauses, extends, freezes or ends a phase."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from competitions import extensions
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.boards import board_store
from competitions.extensions import Control
from competitions.models import Competition, Phase, Run
from competitions.phases import controls, finals, timing
from competitions.phases.lookup import chosen_phase
from competitions.refusal import Refusal
from competitions.schedules.contract import Purpose

PREVIEW_ROWS = 20
resume_same_end = partial(timing.resume, gives_time_back=False)
resume_later_end = partial(timing.resume, gives_time_back=True)
CONTROLS = {
    "pause_phase": Control(timing.pause, "The phase is paused."),
    "resume_phase": Control(resume_same_end, "The phase goes on, with the same end."),
    "resume_later": Control(resume_later_end, "The phase goes on, with the lost time added."),
    "begin_now": Control(timing.begin_now, "The phase has started."),
    "end_now": Control(timing.end_now, "The phase has ended."),
    "freeze_board": Control(controls.freeze_board, "The board is frozen."),
    "reveal": Control(controls.reveal, "The board is revealed."),
    "hide_again": Control(controls.hide_again, "The board is hidden again."),
    "seat_finalists": Control(controls.seat_finalists, "Every team with a final entry is in the final."),
    "freeze": Control(controls.freeze, "Uploads are frozen."),
    "unfreeze": Control(controls.unfreeze, "Uploads are no longer frozen."),
    "start_final": Control(controls.start_final, "The final has started."),
    "publish_final": Control(controls.publish_final, "The final is published."),
    "withdraw_final": Control(controls.withdraw_final, "The final is withdrawn."),
    "extend": Control(timing.extend, "The phase ends {} minute(s) later.", ("minutes", 15, 1_000_000)),
}


class ControlForm(forms.Form):
    """The chosen action, with a field for each control that takes a number."""

    def __init__(self, competition: Competition, data: Any) -> None:
        super().__init__(data)
        self.controls = dict(CONTROLS)
        for extension in extensions.of(competition):
            self.controls |= extension.controls()
        self.fields["action"] = forms.ChoiceField(choices=[(name, name) for name in self.controls])
        for name, initial, maximum in filter(None, (each.number for each in self.controls.values())):
            self.fields[name] = forms.IntegerField(
                required=False,
                min_value=1,
                max_value=maximum,
                initial=initial,
                widget=UnfoldAdminIntegerFieldWidget,
            )

    def clean(self) -> None:
        control = self.controls.get(self.cleaned_data.get("action", ""))
        if control and control.number and self.cleaned_data.get(name := control.number[0], 0) is None:
            self.add_error(name, f"Say how many more {name}.")

    def apply(self, phase: Phase) -> str:
        """Carry out the chosen action, and return its message."""
        control = self.controls[self.cleaned_data["action"]]
        numbers = [self.cleaned_data[control.number[0]]] if control.number else []
        control.action(phase, *numbers)
        return control.message.format(*numbers)


@competition_page("controls/", "controls")
def controls_page(visit: AdminVisit) -> HttpResponse:
    slug, form = visit.request.GET.get("phase"), ControlForm(visit.competition, visit.request.POST or None)
    competition, now = visit.competition, timezone.now()
    phase = chosen_phase(competition, slug)
    if form.has_error("action"):
        raise Refusal("invalid", "This competition has no such control.")
    if form.is_valid():
        return visit.done(f"{phase}: {form.apply(phase)}", f"{visit.request.path}?phase={phase.slug}")
    table = competition.plugins.scoring.final_table(competition.plugins.measures)
    rows = board_store().final(phase)[:PREVIEW_ROWS] if table else []
    teams = competition.teams.in_bulk([row.team for _, row in rows])
    return visit.render(
        "controls",
        f"Controls of {phase}",
        phase=phase,
        state=phase.state(now),
        is_hiding=phase.hides(now),
        broken=phase.runs.filter(state=Run.State.BROKEN, batch=None).count(),
        held=phase.runs.filter(state=Run.State.HELD).count(),
        final=table,
        final_runs=finals.is_played(phase) and _final_runs(phase),
        preview=[(rank, teams[row.team], row) for rank, row in rows],
        form=form,
    )


def _final_runs(phase: Phase) -> dict[str, int]:
    runs = phase.runs.filter(purpose=Purpose.FINAL, batch=None)
    return {"total": runs.count(), "done": runs.filter(state=Run.State.DONE).count()}
