"""The problems in the REST API."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions.api.base import ERRORS, CompetitionView
from competitions.api.serializers import absolute_url
from formats.programs.pages import safe_html
from formats.programs.problems import Packaged, visible


class SampleSerializer(serializers.Serializer[Any]):
    input = serializers.CharField(allow_blank=True)
    output = serializers.CharField(allow_blank=True)
    interaction = serializers.CharField(allow_blank=True, help_text="< marks the judge's lines, and > yours.")


class StatementSerializer(serializers.Serializer[Packaged]):
    slug = serializers.CharField()
    title = serializers.CharField(source="statement.title", allow_blank=True)
    time_limit_seconds = serializers.FloatField(
        source="challenge.time_limit_seconds", help_text="0 until measured."
    )
    memory_mb = serializers.IntegerField(source="challenge.memory_mb")
    interactive = serializers.BooleanField(source="statement.is_interactive")
    html = serializers.SerializerMethodField(help_text="Its addresses are relative to `page_url`.")
    samples = SampleSerializer(source="statement.samples", many=True)
    page_url = serializers.SerializerMethodField()

    def get_html(self, problem: Packaged) -> str:
        return safe_html(problem.statement.html)

    def get_page_url(self, problem: Packaged) -> str:
        return absolute_url(
            self, reverse("podium:problem", args=[problem.problem.competition.slug, problem.slug])
        )


class StatementsSerializer(serializers.Serializer[Any]):
    problems = StatementSerializer(many=True)


class ProblemList(CompetitionView):
    @extend_schema(operation_id="problems_retrieve", responses={200: StatementsSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """The statements and samples of the problems that have a package. It is empty before the start."""
        listed = {"problems": visible(self.viewer, self.competition)}
        return Response(StatementsSerializer(listed, context={"request": request}).data)
