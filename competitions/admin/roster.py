"""The page that imports teams from a spreadsheet, after a preview in which the organizer can correct it."""

import base64
from typing import Any

from django import forms
from django.core import signing
from django.http import HttpResponse
from unfold import widgets

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.scope import list_url
from competitions.admin.team import redirect_to_cards
from competitions.models import Team
from competitions.refusal import Refusal
from competitions.teams.rosters import importing
from competitions.teams.rosters.columns import Role, guess_roles
from competitions.teams.rosters.parsing import read_teams
from competitions.teams.rosters.reading import (
    ENCODINGS,
    MAX_BYTES,
    RosterError,
    Table,
    is_workbook,
    open_table,
)

SALT = "podium.roster"


class RosterForm(forms.Form):
    file = forms.FileField(
        label="CSV or .xlsx file",
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text="A sign-up form's export, or a sheet with columns such as Team, Affiliation, Member and "
        "Email. Give a row to each team, or to each member.",
    )


@competition_page("roster/", "roster")
def roster(visit: AdminVisit) -> HttpResponse:
    if visit.action:
        return _submit_preview(visit)
    form = RosterForm(*((visit.request.POST, visit.request.FILES) if visit.request.method == "POST" else ()))
    if form.is_valid():
        content = form.cleaned_data["file"].read(MAX_BYTES + 1)
        if len(content) <= MAX_BYTES:
            return _preview(visit, content, "", [])
        form.add_error("file", "The file is larger than 1 MiB.")
    intro = "You see what would change before anything does. Teams that are not in the file stay."
    return visit.render("form", "Import a roster", tab="teams", form=form, intro=intro, button="Preview")


def _submit_preview(visit: AdminVisit) -> HttpResponse:
    """Import exactly what the preview showed. If the organizer changed a choice, show a new preview."""
    data = visit.request.POST
    try:
        encoded, shown_encoding, shown_roles = signing.loads(data.get("roster", ""), salt=SALT)
    except (signing.BadSignature, ValueError):
        raise Refusal("invalid", "The preview's data was damaged. Choose the file again.") from None
    content, encoding = base64.b64decode(encoded), data.get("encoding", shown_encoding)
    roles = data.getlist("role") or shown_roles
    if visit.action != "import" or (encoding, roles) != (shown_encoding, shown_roles):
        return _preview(visit, content, encoding, roles)
    try:
        table = open_table(content, encoding)
        listed = read_teams(table, _roles(table, roles), visit.competition.team_size)
        steps = importing.import_teams(visit.competition, listed)
    except RosterError as error:
        raise Refusal("invalid", " ".join(error.args)) from None
    done = importing.summary(steps)
    if new_tokens := [step.token for step in steps if step.token]:
        visit.note(done)
        return redirect_to_cards(visit.request, new_tokens)
    return visit.done(done, list_url(Team, visit.competition))


def _preview(visit: AdminVisit, content: bytes, encoding: str, chosen: list[str]) -> HttpResponse:
    context: dict[str, Any] = {}
    roles: list[Role] = []
    try:
        table = open_table(content, encoding)
        encoding, roles = table.encoding or "", _roles(table, chosen)
        context["table"] = table
        context["columns"] = [
            (header, next(iter(table.values(column)), ""), role)
            for column, (header, role) in enumerate(zip(table.header, roles, strict=True))
        ]
        context["choices"] = Role.choices(min(max(role.member for role in roles) + 4, len(roles)))
        steps = importing.steps(visit.competition, read_teams(table, roles, visit.competition.team_size))
        context |= {"steps": steps, "counts": importing.counts(steps)}
    except RosterError as error:
        context["findings"] = error.args
    if not is_workbook(content):
        context["encodings"] = {encoding: encoding or "Choose one"} | ENCODINGS
    shown = [base64.b64encode(content).decode(), encoding, list(map(str, roles))]
    context["signed"] = signing.dumps(shown, salt=SALT, compress=True)
    return visit.render("roster", "Preview of the roster", tab="teams", encoding=encoding, **context)


def _roles(table: Table, chosen: list[str]) -> list[Role]:
    """Return the column roles that the organizer chose if they fit this table, or else a guess."""
    known = {str(role): role for role in Role.choices(len(table.header))}
    if len(chosen) == len(table.header) and known.keys() >= set(chosen):
        return [known[name] for name in chosen]
    return guess_roles(table.header, table.values)
