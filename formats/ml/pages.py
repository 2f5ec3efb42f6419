"""The page that says what to predict, and offers the data."""

from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from challenges.files.documents import decode_text
from formats.ml.downloads import visible
from formats.ml.prediction_problems import PredictionProblem, complete_problems
from podium.web.visit import Visit

MAX_README_BYTES = 100_000
SAMPLE_LINES = 4
MAX_LABELS = 50


@require_safe
def data(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    downloads = list(visible(visit.viewer, visit.competition))
    readmes = [each.source for each in downloads if each.name.lower().partition("/")[2] == "readme.md"]
    return visit.render(
        "ml/data",
        downloads=downloads,
        tasks=list(map(facts_of, complete_problems(visit.competition))) if downloads else [],
        readmes=[_start(each, MAX_README_BYTES) for each in readmes if isinstance(each, Path)],
    )


def facts_of(own: PredictionProblem) -> dict[str, Any]:
    from challenges.predictions.answers import PRIVATE, PUBLIC

    answers = own.answers
    labels = answers.labels if answers.task.takes != "anything" else []
    return {
        "challenge": own.challenge,
        "metric": own.challenge.configured_metrics()[0],
        "takes": answers.task.takes,
        "rows": len(answers.ids),
        "public": answers.count(PUBLIC),
        "private": answers.count(PRIVATE),
        "labels": labels[:MAX_LABELS],
        "has_more_labels": len(labels) > MAX_LABELS,
        "positive": labels[answers.positive] if len(labels) == 2 else "",
        "sample": "\n".join(_start(answers.sample, 2000).splitlines()[:SAMPLE_LINES]),
    }


def _start(path: Path, size: int) -> str:
    with path.open("rb") as file:
        return decode_text(file.read(size), errors="replace")
