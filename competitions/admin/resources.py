"""The admin page for the problems' runtimes and datasets."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from unfold import widgets

from challenges.resources.provision import DatasetAudience
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.models import Problem
from competitions.setup import definitions, resource_changes, resources
from competitions.setup.policy_versions import is_locked
from scoring.plugin import SettingsError

AUDIENCES = {
    DatasetAudience.HIDDEN: "Hidden: only the challenge reads it",
    DatasetAudience.ENTRIES: "Entries: they read it in scored runs, and teams cannot download it",
    DatasetAudience.PUBLIC: "Public: entries read it, and anybody can download it from the start",
}


class AnnouncedForm(forms.Form):
    """A form that asks for an announcement if the policies are locked."""

    def __init__(self, visit: AdminVisit, action: str, **initial: object) -> None:
        data, files = (visit.request.POST, visit.request.FILES) if visit.action == action else (None, None)
        super().__init__(data, files, initial=initial, prefix=action)
        if is_locked(visit.competition):
            widget, hint = (
                widgets.UnfoldAdminTextInputWidget,
                "The policies are locked, so tell the teams why.",
            )
            self.fields["announcement"] = forms.CharField(max_length=500, widget=widget, help_text=hint)


class RuntimeForm(AnnouncedForm):
    requirements = forms.CharField(
        required=False,
        max_length=100_000,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 5, "style": "font-family: monospace"}),
        help_text="Python packages, as in requirements.txt. Saving pins them, and can take a minute.",
    )
    image = forms.CharField(
        label="Or a Docker image",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Its runs go only to workers with the Docker sandbox, which must have the image.",
    )
    gpu = forms.BooleanField(
        label="Needs a GPU",
        required=False,
        widget=widgets.UnfoldBooleanSwitchWidget,
        help_text="Its runs go only to workers with an NVIDIA GPU, and each run has a GPU to itself.",
    )


class DatasetForm(AnnouncedForm):
    file = forms.FileField(
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text="A zip or a single file, of up to 2 GiB. For more, use podium competition add-dataset.",
    )
    name = forms.SlugField(
        max_length=50,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Programs find it in /data/NAME. It replaces a dataset with the same name.",
    )
    audience = forms.ChoiceField(choices=AUDIENCES, widget=widgets.UnfoldAdminSelectWidget)


@competition_page("resources/", "resources", is_atomic=False)
def resources_page(visit: AdminVisit) -> HttpResponse:
    problems = list(visit.competition.problems.all())
    problem = next((each for each in problems if each.slug == visit.request.GET.get("problem")), problems[0])
    runtime = RuntimeForm(
        visit, "runtime", requirements=problem.requirements, image=problem.image, gpu=problem.needs_gpu
    )
    dataset, removal = DatasetForm(visit, "dataset"), AnnouncedForm(visit, "remove")
    for form in (runtime, dataset, removal):
        try:
            if form.is_valid():
                return changed(visit, _apply(visit, problem, form))
        except SettingsError as error:
            form.add_error(None, str(error))
    context = {
        "problems": problems,
        "problem": problem,
        "runtime": runtime,
        "dataset": dataset,
        "removal": removal,
    }
    own = problem.datasets.exclude(
        name__in=visit.competition.plugins.challenges[problem.slug].package_datasets
    )
    return visit.render(
        "resources", f"Runtime and datasets of {problem}", tab="settings", datasets=own, **context
    )


def changed(visit: AdminVisit, summary: str) -> HttpResponse:
    """Report a change of a problem, with any cautions, such as results that should be rejudged."""
    response = visit.done(summary, visit.request.get_full_path())
    for caution in definitions.cautions(type(visit.competition).objects.get(pk=visit.competition.pk)):
        messages.warning(visit.request, caution)
    return response


def _apply(visit: AdminVisit, problem: Problem, form: forms.Form) -> str:
    values = form.cleaned_data
    announcement = values.get("announcement", "")
    if isinstance(form, RuntimeForm):
        return resource_changes.set_runtime(
            problem, values["requirements"], values["image"], announcement, values["gpu"]
        )
    if isinstance(form, DatasetForm):
        file = values["file"]
        stored = resources.store_dataset(values["name"], values["audience"], file.read(), file.name)
        return resource_changes.add_dataset(problem, stored, announcement)
    name = visit.request.POST.get("name", "")
    visit.confirm(
        f"Remove the dataset {name}?", "Later runs will not have it.", button="Remove it", is_grave=True
    )
    return resource_changes.remove_dataset(problem, name, announcement)
