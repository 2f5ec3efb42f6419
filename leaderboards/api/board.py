"""The board in the REST API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from competitions import extensions
from competitions.api.base import ERRORS, CompetitionView
from competitions.api.serializers import NumberField, ProgressSerializer
from competitions.phases.lookup import chosen_phase
from leaderboards.snapshot import LATEST_RECORDS, PAGE_ROWS, snapshot


class BoardQuerySerializer(serializers.Serializer[Any]):
    phase = serializers.SlugField(required=False, help_text="The current phase by default.")
    division = serializers.CharField(default="", allow_blank=True, help_text="A name from `divisions`.")
    page = serializers.IntegerField(
        default=1, min_value=1, max_value=1_000_000, help_text=f"{PAGE_ROWS} rows of each table a page."
    )


class ColumnSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    decimals = serializers.IntegerField(allow_null=True, help_text="The decimal places to show.")


class HeadlineSerializer(ColumnSerializer):
    value = serializers.JSONField(allow_null=True)


class TableSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    note = serializers.CharField(allow_blank=True)
    columns = ColumnSerializer(many=True)
    grouped = serializers.BooleanField(help_text="Each `division` of its rows is a board of its own.")
    links_to = serializers.CharField(help_text="What a row stands for: submission or team.")
    interval = serializers.ListField(
        child=serializers.CharField(), help_text="The two columns that bound the first column, if any."
    )
    count = serializers.IntegerField(help_text="The rows on all pages.")
    rows = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each has rank, team, team_id, house, guest, baseline, division, submission, provisional, "
        "about (null, or a method, note and link) and the columns. Only a ranked team has a rank.",
    )


class ScoredSerializer(serializers.Serializer[Any]):
    submission = serializers.IntegerField()
    team = serializers.CharField()
    team_id = serializers.IntegerField()
    score = NumberField()
    points = NumberField()


class LatestSerializer(ScoredSerializer):
    claim_status = serializers.CharField(allow_null=True)
    subject = serializers.CharField(allow_blank=True, help_text="For a claim: its brief.")
    problem = serializers.CharField(allow_blank=True)
    grade = serializers.CharField(allow_blank=True)


class RecordStepSerializer(ScoredSerializer):
    merit = NumberField(help_text="The score, with its sign chosen so that higher is better.")
    at = serializers.CharField(help_text="When it became the record.")


class RecordStepsSerializer(ColumnSerializer):
    steps = RecordStepSerializer(many=True, help_text=f"The last {LATEST_RECORDS}, oldest first.")
    until = serializers.CharField(allow_null=True, help_text="When the phase ends, or its board freezes.")


class DivisionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    teams = serializers.IntegerField()
    qualified = serializers.IntegerField(help_text="Teams with a counted attempt at every challenge.")
    provisional = serializers.BooleanField(help_text="Too few teams are qualified to award a title.")
    of_teams = serializers.BooleanField(help_text="The organizer chose its teams. If not, entries name it.")


class UnderWaySerializer(ProgressSerializer):
    submission = serializers.IntegerField()
    team = serializers.CharField()


class BoardSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(help_text="Goes up with every change, as on the socket.")
    competition = serializers.CharField()
    phase = serializers.CharField()
    page = serializers.IntegerField()
    division = serializers.CharField(allow_blank=True, help_text="The division that filters the tables.")
    divisions = DivisionSerializer(many=True)
    takes_uploads = serializers.BooleanField(help_text="If not, teams connect remote agents.")
    stale = serializers.BooleanField(help_text="The scoring failed, so some results are not counted yet.")
    updating = serializers.BooleanField(
        help_text="The board is being recomputed, and these rows are the old."
    )
    paused = serializers.BooleanField(help_text="The organizer has paused the phase.")
    blind = serializers.BooleanField(help_text="It is a blind final, and shows nothing until it is revealed.")
    frozen_at = serializers.CharField(allow_null=True, help_text="Entries from this time on are hidden.")
    evaluating = serializers.IntegerField(help_text="The submissions that await a verdict.")
    headlines = HeadlineSerializer(many=True)
    tables = serializers.DictField(
        child=TableSerializer(), help_text="Always `standings`; `final` once published."
    )
    official = serializers.CharField(help_text="The table that gives the places: standings, or final.")
    awaits_final = serializers.BooleanField(help_text="A final is still to come, so ranks are provisional.")
    records = RecordStepsSerializer(allow_null=True, help_text="Null if the scoring has no record.")
    under_way = UnderWaySerializer(many=True, help_text="The oldest entries that are being run on cases.")
    announcement = serializers.CharField(allow_blank=True, help_text="Describes the last policy change.")
    latest = LatestSerializer(many=True)

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for extension in extensions.installed():
            fields |= extension.board_fields()
        return fields


class Leaderboard(CompetitionView):
    @extend_schema(
        operation_id="leaderboard_retrieve",
        parameters=[BoardQuerySerializer],
        responses={200: BoardSerializer, **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The standings. The socket /ws/competitions/{slug}/ sends the same, live."""
        query = BoardQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        phase = chosen_phase(self.competition, query.validated_data.get("phase"))
        board = snapshot(phase, query.validated_data["page"], query.validated_data["division"])
        return Response(BoardSerializer(board).data)
