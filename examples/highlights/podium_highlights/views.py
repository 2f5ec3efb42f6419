from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import CompetitionView
from competitions.disclosure import Viewer, submissions
from competitions.models import Competition
from podium.web.visit import Visit
from podium_highlights.models import Highlight


def visible(viewer: Viewer, competition: Competition) -> QuerySet[Highlight]:
    """Return the highlights of the submissions that the viewer may know of, newest first."""
    known = submissions(viewer, competition)
    return Highlight.objects.filter(submission__in=known).select_related("submission__team").order_by("-id")


def page(request: HttpRequest, slug: str) -> HttpResponse:
    visit = Visit(request, slug)
    return visit.render("highlights/list", highlights=visible(visit.viewer, visit.competition))


class HighlightSerializer(serializers.Serializer[Highlight]):
    submission = serializers.IntegerField(source="submission.number")
    pinned = serializers.BooleanField(source="is_pinned")


class HighlightList(ListModelMixin, CompetitionView):
    serializer_class = HighlightSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return visible(self.viewer, self.competition)

    def get(self, request: Request, slug: str) -> Response:
        """List the submissions that set a record, newest first."""
        return self.list(request)
