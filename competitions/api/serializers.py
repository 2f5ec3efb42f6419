"""The shapes that the API takes and gives."""

from typing import Any

from django.urls import reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from competitions.api.errors import CauseSerializer
from competitions.disclosure import ShownArtifact, ShownRun, ShownSubmission
from competitions.models import Competition, Phase, Problem, Submission

NO_FILE = "Send the entry in the multipart field 'file', as in curl -F file=@entry.py."


class PhaseSerializer(serializers.ModelSerializer[Phase]):
    state = serializers.SerializerMethodField(help_text="upcoming, open or closed")

    class Meta:
        model = Phase
        fields = (
            *("slug", "title", "state", "starts_at", "ends_at", "source_audience"),
            *("cooldown_seconds", "failure_limit", "failure_window_seconds", "in_flight_limit"),
        )

    def get_state(self, phase: Phase) -> str:
        return phase.state(timezone.now())


class ProblemSerializer(serializers.ModelSerializer[Problem]):
    class Meta:
        model = Problem
        fields = ("slug", "challenge", "settings")


class CompetitionSerializer(serializers.ModelSerializer[Competition]):
    problems = ProblemSerializer(many=True)
    phases = PhaseSerializer(many=True)

    class Meta:
        model = Competition
        fields = (
            *("slug", "title", "description", "rules", "time_zone", "review", "problems", "phases"),
            *("kind", "kind_settings", "scoring", "scoring_settings", "schedule", "schedule_settings"),
        )


class TeamSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    can_submit = serializers.BooleanField()
    obstacle = CauseSerializer(allow_null=True, help_text="The error that an upload would get now.")


class UploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(
        allow_empty_file=True,  # the submission kind says what is wrong with it
        max_length=255,
        error_messages={"required": NO_FILE, "invalid": NO_FILE},
    )


class ArtifactSerializer(serializers.Serializer[ShownArtifact]):
    name = serializers.CharField()
    size = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, artifact: ShownArtifact) -> str:
        return _absolute(self, artifact.path)


class RunSerializer(serializers.Serializer[ShownRun]):
    problem = serializers.CharField()
    purpose = serializers.CharField(help_text="screen, review, trial (on a public seed) or score")
    status = serializers.ChoiceField(Submission.Status.choices)
    verdict = serializers.CharField(allow_blank=True)
    metrics = serializers.DictField(child=serializers.JSONField())
    log = serializers.CharField(
        allow_null=True, allow_blank=True, help_text="Null where you may not read it."
    )
    cpu_seconds = serializers.FloatField(allow_null=True, help_text="Shown with the log.")
    peak_memory_mb = serializers.FloatField(allow_null=True, help_text="Shown with the log.")
    artifacts = ArtifactSerializer(many=True)


@extend_schema_field({"type": "number", "nullable": True})
class NumberField(serializers.ReadOnlyField):
    """A number as it is, so that a whole one stays whole."""


class SubmissionSerializer(serializers.Serializer[ShownSubmission]):
    id = serializers.IntegerField(source="number", help_text="Its number in the competition.")
    team = serializers.CharField()
    phase = serializers.CharField()
    status = serializers.ChoiceField(Submission.Status.choices)
    verdict = serializers.CharField(allow_blank=True, help_text="Why it did not succeed.")
    score = NumberField()
    points = NumberField(help_text="What the board awards it, where the scoring awards points.")
    board = serializers.DictField(help_text="All that the board says of it.")
    set_aside = serializers.CharField(allow_blank=True, help_text="Why a ruling keeps it from counting.")
    digest = serializers.CharField(help_text="The SHA-256 of the file.")
    size = serializers.IntegerField()
    submitted_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    url = serializers.SerializerMethodField()
    page_url = serializers.SerializerMethodField()
    source_url = serializers.SerializerMethodField()
    runs = RunSerializer(many=True)

    def get_url(self, submission: ShownSubmission) -> str:
        return _link(self, "podium-api:submission", submission)

    def get_page_url(self, submission: ShownSubmission) -> str:
        return _link(self, "podium:submission", submission)

    def get_source_url(self, submission: ShownSubmission) -> str | None:
        return _link(self, "podium-api:source", submission) if submission.has_source else None


def _link(serializer: serializers.Serializer[Any], route: str, submission: ShownSubmission) -> str:
    return _absolute(serializer, reverse(route, args=[submission.competition, submission.number]))


def _absolute(serializer: serializers.Serializer[Any], path: str) -> str:
    return str(serializer.context["request"].build_absolute_uri(path))
