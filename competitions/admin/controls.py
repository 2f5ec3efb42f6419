"""The page from which an organizer steers a running phase."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from unfold.widgets import UnfoldAdminIntegerFieldWidget

from competitions.admin.desk import Desk, desk_page
from competitions.boards import keeper
from competitions.lookup import chosen_phase
from competitions.models import Phase, Run
from competitions.schedules.contract import Purpose
from competitions.services import controls, finals, rounds, timing

PREVIEW_ROWS = 20
ACTIONS: dict[str, tuple[Callable[[Phase], object], str]] = {
    "pause_phase": (timing.pause, "The phase is paused."),
    "resume_phase": (partial(timing.resume, gives_time_back=False), "The phase goes on, with the same end."),
    "resume_later": (
        partial(timing.resume, gives_time_back=True),
        "The phase goes on, with the lost time added.",
    ),
    "begin_now": (timing.begin_now, "The phase has started."),
    "end_now": (timing.end_now, "The phase has ended."),
    "freeze_board": (controls.freeze_board, "The board is frozen."),
    "reveal": (controls.reveal, "The board is revealed."),
    "hide_again": (controls.hide_again, "The board is hidden again."),
    "seat_finalists": (controls.seat_finalists, "Every team that has an entry for the final is in it."),
    "pause": (controls.pause, "Rounds are paused."),
    "resume": (controls.resume, "Rounds go on."),
    "run_round": (controls.run_round, "A round has started."),
    "freeze": (controls.freeze, "Uploads are frozen."),
    "unfreeze": (controls.unfreeze, "Uploads are no longer frozen."),
    "follow_clock": (controls.follow_clock, "Rounds go by the clock again."),
    "start_final": (controls.start_final, "The final has started."),
    "publish_final": (controls.publish_final, "The final is published."),
    "withdraw_final": (controls.withdraw_final, "The final is withdrawn."),
}
# These take the number in the field of that name.
COUNTED: dict[str, tuple[Callable[[Phase, int], object], str, str]] = {
    "converge": (
        controls.converge,
        "rounds",
        "Uploads are frozen. Rounds that now follow, back to back: {}.",
    ),
    "extend": (timing.extend, "minutes", "The phase ends {} minute(s) later."),
}


def _count(initial: int, most: int) -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=1, max_value=most, initial=initial, widget=UnfoldAdminIntegerFieldWidget
    )


class ControlForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in (*ACTIONS, *COUNTED)])
    rounds = _count(20, 10_000)
    minutes = _count(15, 1_000_000)

    def clean(self) -> None:
        if (action := self.cleaned_data.get("action")) in COUNTED:
            name = COUNTED[action][1]
            if self.cleaned_data.get(name, 0) is None:
                self.add_error(name, f"Say how many more {name}.")


@desk_page("controls/", "controls")
def steer(desk: Desk) -> HttpResponse:
    slug, form = desk.request.GET.get("phase"), ControlForm(desk.request.POST or None)
    competition, now = desk.competition, timezone.now()
    phase = chosen_phase(competition, slug)
    if form.is_valid():
        return desk.done(f"{phase}: {_carry_out(phase, form)}", f"{desk.request.path}?phase={phase.slug}")
    table = competition.format.scoring.final_table(competition.format.measures)
    rows = keeper().final(phase)[:PREVIEW_ROWS] if table else []
    teams = competition.teams.in_bulk([row.team for _, row in rows])
    return desk.render(
        "controls",
        f"Controls of {phase}",
        phase=phase,
        state=phase.state(now),
        is_hiding=phase.hides(now),
        outlook=rounds.outlook(phase),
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


def _carry_out(phase: Phase, form: ControlForm) -> str:
    if (action := form.cleaned_data["action"]) in COUNTED:
        counted, name, done = COUNTED[action]
        counted(phase, form.cleaned_data[name])
        return done.format(form.cleaned_data[name])
    control, done = ACTIONS[action]
    control(phase)
    return done
