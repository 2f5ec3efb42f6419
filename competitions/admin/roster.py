"""Importing teams from a spreadsheet, with a preview."""

from dataclasses import asdict

from django import forms
from django.core import signing
from django.http import HttpResponse
from django.urls import reverse
from unfold import widgets

from competitions.admin.desk import Desk, desk_page
from competitions.admin.team import cards
from competitions.roster import MOST_BYTES, Line, RosterError, read_roster
from competitions.services import rosters
from competitions.services.refusal import Refusal

SALT = "podium.roster"


class RosterForm(forms.Form):
    file = forms.FileField(
        label="CSV file",
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".csv,.tsv,.txt"}),
        help_text="It needs a column called Team, and may have Affiliation, Member and Email. "
        "Give a row to each team, or to each member.",
    )


@desk_page("roster/", "roster")
def roster(desk: Desk) -> HttpResponse:
    if desk.action == "import":
        return _import(desk)
    form = RosterForm(*((desk.request.POST, desk.request.FILES) if desk.request.method == "POST" else ()))
    if form.is_valid():
        try:
            read = read_roster(form.cleaned_data["file"].read(MOST_BYTES + 1), desk.competition.team_size)
        except RosterError as error:
            form.add_error("file", ["Nothing was changed.", *error.args])
        else:
            steps = rosters.steps(desk.competition, read.teams)
            return desk.render(
                "roster",
                "Preview of the roster",
                tab="teams",
                steps=steps,
                counts={
                    kind: sum(step.change == kind for step in steps)
                    for kind in ("new", "updated", "unchanged")
                },
                ignored=read.ignored,
                signed=signing.dumps(list(map(asdict, read.teams)), salt=SALT, compress=True),
            )
    intro = "You see what would change before anything does. Teams that are not in the file stay."
    return desk.render("form", "Import a roster", tab="teams", form=form, intro=intro, button="Preview")


def _import(desk: Desk) -> HttpResponse:
    try:
        lines = [Line(**line) for line in signing.loads(desk.request.POST.get("roster", ""), salt=SALT)]
    except signing.BadSignature:
        raise Refusal("invalid", "The preview was damaged on its way. Choose the file again.") from None
    new, updated = rosters.carry_out(desk.competition, lines)
    done = f"Imported a roster. New teams: {len(new)}. Updated: {updated}."
    if new:
        desk.note(done)
        return cards(desk.request, new)
    return desk.done(
        done,
        f"{reverse('admin:podium_competitions_team_changelist')}?competition__id__exact={desk.competition.pk}",
    )
