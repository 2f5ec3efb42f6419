"""The admin page on which an organizer uploads the answers, and then says how they are scored."""

from pathlib import Path
from typing import Any

from django import forms
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from unfold import widgets

from challenges.files.sheet import SheetError
from challenges.predictions.challenge import ANSWERS, TEST, TRIAL, Predictions
from challenges.predictions.task import MAX_MB, MEASURES, SCRIPT
from competitions import blobs
from competitions.admin.competition_page import AdminVisit, competition_page
from competitions.admin.fields import FilesField
from competitions.admin.resources import AnnouncedForm, changed
from competitions.judging.provisioning import folder_of
from formats.ml.answer_changes import DATA, set_answers
from formats.ml.pages import facts_of
from formats.ml.prediction_problems import PredictionProblem, prediction_problems
from sandboxing.files import walk
from scoring.plugin import SettingsError

SPLIT_NAMES = ("usage", "split", "part")


def _select(label: str, hint: str = "", **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, help_text=hint, widget=widgets.UnfoldAdminSelectWidget, **options)


class UploadForm(forms.Form):
    file = forms.FileField(
        label="The answers",
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text=f"CSV or Parquet, of up to {MAX_MB} MiB, with an id and a target in each row.",
    )


class ScoringForm(AnnouncedForm):
    id_column = _select("Id column")
    target_column = _select("Target column", "What teams predict.")
    metric = _select(
        "Metric",
        choices=[
            (name, "My own script" if name == SCRIPT else each.title) for name, each in MEASURES.items()
        ],
    )
    positive_label = forms.CharField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="With two labels, the one whose probability teams predict. Empty means 1, true or yes.",
    )
    split_column = _select(
        "Split", "A column must say public, private or ignored in each row.", required=False
    )
    private_share = forms.FloatField(
        min_value=0.01,
        max_value=0.99,
        widget=widgets.UnfoldAdminIntegerFieldWidget({"step": "any"}),
        help_text="For a split at random. Its seed is hidden.",
    )
    group_column = _select(
        "Group column", "A group's rows stay in one part. For NDCG, a group is a query.", required=False
    )
    public = FilesField(
        accept="",
        label="Files for teams",
        required=False,
        help_text="Such as train.csv, test.csv and README.md, or a zip. They replace earlier ones.",
    )
    script = forms.FileField(
        label="Scoring script",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text="For your own metric: a Python file that defines score(answers, predictions).",
    )
    script_prefers = _select(
        "The script's better scores are", choices=[("higher", "Higher"), ("lower", "Lower")]
    )
    runs_code = forms.BooleanField(
        label="Teams hand in code, which runs on hidden inputs",
        required=False,
        widget=widgets.UnfoldBooleanSwitchWidget,
    )
    test = FilesField(
        accept="", label="Hidden inputs", required=False, help_text="For code: what it predicts from."
    )
    trial = FilesField(
        accept="",
        label="Trial inputs",
        required=False,
        help_text="For code: a small public example, with its answers.csv. Teams see their log on it.",
    )

    def offer(self, columns: list[str]) -> None:
        choices = [(each, each) for each in columns]
        for name, first in (
            ("id_column", ""),
            ("target_column", ""),
            ("split_column", "At random"),
            ("group_column", "None"),
        ):
            self.fields[name].choices = [*[("", first)] * bool(first), *choices]  # type: ignore[attr-defined]


@competition_page("answers/", "answers", is_atomic=False)
def answers_page(visit: AdminVisit) -> HttpResponse:
    if not (found := prediction_problems(visit.competition)):
        raise Http404
    from challenges.predictions.answers import column_names

    own, request, key = found[0], visit.request, f"podium-answers-{visit.competition.pk}"
    upload = UploadForm(*(request.POST, request.FILES) if visit.action == "upload" else ())
    if upload.is_valid():
        try:
            columns = column_names(content := (file := upload.cleaned_data["file"]).read())
            request.session[key] = {"name": file.name, "digest": blobs.store(content), "columns": columns}
            return redirect(request.path)
        except SheetError as error:
            upload.add_error("file", str(error))
    if visit.action == "discard":
        request.session.pop(key, None)
        return redirect(request.path)
    pending, form = request.session.get(key), None
    if pending or not (own.is_example or ANSWERS in own.missing):
        columns = pending["columns"] if pending else column_names(_stored(own).read_bytes())
        form = ScoringForm(visit, "save", **_initial(own.challenge, columns, is_new=bool(pending)))
        form.offer(columns)
    try:
        if form and form.is_valid():
            summary = _save(own, form.cleaned_data, pending)
            request.session.pop(key, None)
            return changed(visit, summary)
    except SettingsError as error:
        assert form
        form.add_error(None, str(error))
    facts = facts_of(own) if form and not pending else None
    return visit.render("answers", "Answers", own=own, upload=upload, form=form, pending=pending, facts=facts)


def _stored(own: PredictionProblem) -> Path:
    return next(path for _, path in walk(folder_of(own.datasets[ANSWERS])))


def _initial(challenge: Predictions, columns: list[str], is_new: bool) -> dict[str, Any]:
    """Keep the settings that still fit the columns, and guess the others."""
    settings, spelled = challenge.settings(), {each.casefold(): each for each in columns}
    usual = next((spelled[each] for each in SPLIT_NAMES if each in spelled and is_new), "")
    split = spelled.get(challenge.split_column.casefold(), usual)
    own = spelled.get(challenge.id_column.casefold(), columns[0])
    last = next((each for each in reversed(columns) if each not in (own, split)), own)
    return settings | {
        "id_column": own,
        "target_column": spelled.get(challenge.target_column.casefold(), last),
        "split_column": split,
        "group_column": spelled.get(challenge.group_column.casefold(), ""),
    }


def _save(own: PredictionProblem, values: dict[str, Any], pending: dict[str, Any] | None) -> str:
    uploads = {DATA: values["public"], TEST: values[TEST], TRIAL: values[TRIAL]}
    uploads[SCRIPT] = [("score.py", values[SCRIPT].read())] if values[SCRIPT] else []
    uploads[ANSWERS] = [(pending["name"], blobs.read(pending["digest"]))] if pending else []
    settings = {name: value for name, value in values.items() if name in Predictions.setting_fields()}
    return set_answers(own, settings, uploads, values.get("announcement", ""))
