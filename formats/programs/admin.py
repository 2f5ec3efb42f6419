"""The admin page on which an organizer adds and replaces problem packages."""

from django import forms
from django.http import HttpResponse
from unfold import widgets

from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.fields import FilesField
from competitions.admin.resources import AnnouncedForm, changed
from competitions.setup.resource_changes import add_packages
from formats.programs.problems import packaged
from scoring.plugin import SettingsError


class PackagesForm(AnnouncedForm):
    packages = FilesField(help_text="Zips in the ICPC problem package format, of up to 2 GiB together.")
    problem = forms.ChoiceField(label="Use as", required=False, widget=widgets.UnfoldAdminSelectWidget)


@competition_page("problems/", "problems", is_atomic=False)
def problems_page(visit: AdminVisit) -> HttpResponse:
    competition, form = visit.competition, PackagesForm(visit, "add")
    replacements = [(slug, f"The replacement of {slug}") for slug in competition.plugins.challenges]
    form.fields["problem"].choices = [("", "New problems"), *replacements]  # type: ignore[attr-defined]
    try:
        if form.is_valid():
            values = form.cleaned_data
            announcement = values.get("announcement", "")
            return changed(
                visit, add_packages(competition, values["packages"], values["problem"], announcement)
            )
    except SettingsError as error:
        form.add_error(None, str(error))
    return visit.render("problems", "Problems", problems=packaged(competition), form=form)
