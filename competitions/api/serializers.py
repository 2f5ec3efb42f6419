"""Serializers for the API's requests and responses."""

import re
from typing import Any

from django.core.validators import URLValidator
from django.urls import reverse
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers
from rest_framework.fields import empty

from competitions.api.errors import CauseSerializer
from competitions.disclosure import ShownArtifact, ShownSubmission
from competitions.models import Competition, Dataset, Phase, PolicyVersion, Problem, Submission
from competitions.models.submission import DESCRIPTION
from competitions.phases.countdown import Moment
from competitions.teams.names import plain_text

NO_FILE = "Send the entry in the multipart field 'file', as in curl -F file=@entry.py."
ON_THE_BOARD = "Shown on the board, once the submission is scored."
WEB_ADDRESS = URLValidator(["http", "https"], message="Give an address that begins with https://.")
WITH_LOG = "Shown with the log."


class PhaseSerializer(serializers.ModelSerializer[Phase]):
    state = serializers.SerializerMethodField(help_text="upcoming, open, paused, frozen or closed")
    blind = serializers.BooleanField(source="is_blind", help_text="Whether the phase is a blind final.")
    revealed = serializers.BooleanField(source="is_revealed")

    class Meta:
        model = Phase
        fields = (
            *("slug", "title", "state", "starts_at", "ends_at", "source_audience"),
            *("board_frozen_at", "blind", "revealed", "cooldown_seconds", "failure_limit"),
            *("failure_window_seconds", "in_flight_limit", "daily_limit", "total_limit"),
            *("practice_limit", "admits", "ranked_by", "problem_settings"),
            *("scoring", "scoring_settings", "schedule", "schedule_settings"),
        )

    def get_state(self, phase: Phase) -> str:
        is_over = Moment.of(phase, now := timezone.now()).state in ("closed", "between")
        return "closed" if is_over else phase.state(now)


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    class Meta:
        model = Dataset
        fields = ("name", "audience", "size", "files")


class ProblemSerializer(serializers.ModelSerializer[Problem]):
    datasets = DatasetSerializer(source="shown_datasets", many=True, help_text="Those that entries can read.")

    class Meta:
        model = Problem
        fields = ("slug", "challenge", "settings", "requirements", "image", "datasets")


@extend_schema_serializer(component_name="Edition")
class PolicyVersionSerializer(serializers.ModelSerializer[PolicyVersion]):
    class Meta:
        model = PolicyVersion
        fields = ("number", "announced_at", "announcement", "changes")


class CompetitionSerializer(serializers.ModelSerializer[Competition]):
    state = serializers.SerializerMethodField(
        help_text="The current phase's state, or else between, draft, or stopped (by a broken plugin)."
    )
    policy_versions = PolicyVersionSerializer(many=True)
    problems = ProblemSerializer(many=True)
    phases = PhaseSerializer(many=True)

    class Meta:
        model = Competition
        fields = (
            *("slug", "title", "description", "rules", "time_zone", "review", "problems", "phases"),
            *("kind", "kind_settings", "scoring", "scoring_settings", "schedule", "schedule_settings"),
            *("locks_policies", "policy_versions", "open_baselines", "closed_baselines"),
            *("state", "registration", "team_size", "terms", "archive"),
        )

    def get_state(self, competition: Competition) -> str:
        return "stopped" if competition.stoppage else competition.state(timezone.now())


class TeamSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    competition = serializers.CharField(help_text="The competition's slug.")
    active_submission = serializers.IntegerField(allow_null=True, help_text="The entry for the next round.")
    extra_entries = serializers.IntegerField(help_text="Each lets one entry past a limit.")
    can_submit = serializers.BooleanField()
    obstacle = CauseSerializer(allow_null=True, help_text="The error that an upload would get now.")


class TokenSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="The token is shown only in this response.")


class BasedOnField(serializers.RegexField):
    """Submission numbers, as people type them: "12", "12, 15" or "#12 #15"."""

    def __init__(self, **options: Any) -> None:
        messages = {"invalid": "Give the numbers of submissions, as in 12,15."}
        pattern = r"^[0-9#,; ]*\Z"
        super().__init__(pattern, max_length=60, allow_blank=True, error_messages=messages, **options)

    def run_validation(self, data: Any = empty) -> list[int]:
        text = super().run_validation(data)
        return [min(int(number), 2**31 - 1) for number in re.findall("[0-9]+", text)]


class UploadSerializer(serializers.Serializer[Any]):
    method = serializers.CharField(default="", allow_blank=True, max_length=80, help_text=ON_THE_BOARD)
    note = serializers.CharField(default="", allow_blank=True, max_length=300, help_text=ON_THE_BOARD)
    link = serializers.CharField(
        default="", allow_blank=True, max_length=300, validators=[WEB_ADDRESS], help_text=ON_THE_BOARD
    )
    based_on = BasedOnField(default="", help_text="The submissions that it builds on, as in 12,15.")
    problem = serializers.CharField(
        default="", allow_blank=True, help_text="If entries name their problem. By default the file's name."
    )
    file = serializers.FileField(
        allow_empty_file=True,  # the submission kind says what is wrong with it
        max_length=255,
        error_messages={"required": NO_FILE, "invalid": NO_FILE},
    )

    @property
    def description(self) -> dict[str, str]:
        return {name: plain_text(self.validated_data[name]) for name in DESCRIPTION}


class ArtifactSerializer(serializers.Serializer[ShownArtifact]):
    name = serializers.CharField()
    size = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, artifact: ShownArtifact) -> str:
        return absolute_url(self, artifact.path)


class OutputSerializer(serializers.Serializer[Any]):
    log = serializers.CharField(
        source="output.log", allow_null=True, allow_blank=True, help_text="Null where you may not read it."
    )
    cpu_seconds = serializers.FloatField(source="output.cpu_seconds", allow_null=True, help_text=WITH_LOG)
    peak_memory_mb = serializers.FloatField(
        source="output.peak_memory_mb", allow_null=True, help_text=WITH_LOG
    )


class PlayedSerializer(OutputSerializer):
    """What one entry did in one run."""

    verdict = serializers.CharField(allow_blank=True)
    metrics = serializers.DictField(child=serializers.JSONField())
    strikes = serializers.IntegerField(help_text="Decisions that were late, invalid or raised.")


class ProgressSerializer(serializers.Serializer[Any]):
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    passed = serializers.IntegerField(help_text="The cases that succeeded.")
    infrastructure_errors = serializers.IntegerField(help_text="While there are any, the score is not final.")


class RunSerializer(PlayedSerializer):
    problem = serializers.CharField()
    purpose = serializers.CharField(help_text="screen, review, trial (on a public seed) or score")
    status = serializers.ChoiceField(Submission.Status.choices)
    grade = serializers.CharField(allow_blank=True)
    runtime_digest = serializers.CharField(allow_blank=True, help_text="Of the problem's packages or image.")
    artifacts = ArtifactSerializer(many=True)


@extend_schema_field({"type": "number", "nullable": True})
class NumberField(serializers.ReadOnlyField):
    """A number that is passed on unchanged, so that an integer stays an integer."""


class SubmissionSerializer(serializers.Serializer[ShownSubmission]):
    id = serializers.IntegerField(source="number", help_text="Its number in the competition.")
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    phase = serializers.CharField()
    status = serializers.ChoiceField(Submission.Status.choices)
    queue_position = serializers.IntegerField(
        allow_null=True, help_text="For its own team, while it waits for a worker. 1 is next."
    )
    verdict = serializers.CharField(allow_blank=True, help_text="Why it did not succeed.")
    problem = serializers.CharField(allow_blank=True, help_text="Empty if it is for every problem.")
    grade = serializers.CharField(allow_blank=True, help_text="Such as accepted or wrong_answer, if graded.")
    score = NumberField()
    points = NumberField(help_text="What the board awards it, where the scoring awards points.")
    board = serializers.DictField(help_text="The submission's cells on the board.")
    set_aside = serializers.CharField(allow_blank=True, help_text="Why a ruling keeps it from counting.")
    outdated = serializers.BooleanField(help_text="Another version of the challenge scored it.")
    hidden = serializers.BooleanField(help_text="The public will see it when the board is revealed.")
    claim_status = serializers.CharField(allow_null=True, help_text="Set for a claim. See `records/`.")
    digest = serializers.CharField(help_text="The SHA-256 of the file.")
    size = serializers.IntegerField()
    label = serializers.CharField(allow_blank=True, help_text="The entry's own name.")  # type: ignore[assignment]
    method = serializers.CharField(source="about.method", allow_blank=True)
    note = serializers.CharField(source="about.note", allow_blank=True)
    link = serializers.CharField(source="about.link", allow_blank=True)
    baseline = serializers.CharField(allow_blank=True, help_text="For a baseline, a summary of its setup.")
    progress = ProgressSerializer(allow_null=True, help_text="Counts the cases that `cases/` lists.")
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
    return absolute_url(serializer, reverse(route, args=[submission.competition, submission.number]))


def absolute_url(serializer: serializers.Serializer[Any], path: str) -> str:
    return str(serializer.context["request"].build_absolute_uri(path))
