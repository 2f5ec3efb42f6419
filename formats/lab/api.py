"""The routes of a competition that takes claims."""

from pathlib import PurePosixPath
from typing import Any

from django.http import FileResponse, Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.request import Request
from rest_framework.response import Response

from challenges.files.archive import pack
from competitions import blobs, disclosure
from competitions.api.base import ERRORS, CompetitionView, json_object
from competitions.api.downloads import DOWNLOAD, AnyAccept, download
from competitions.api.serializers import absolute_url
from competitions.api.submissions import SubmissionView
from formats.lab import visibility
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.contracts.values import Exhibit, media_of
from formats.lab.models import briefs_of
from formats.lab.services import briefs, verification
from formats.lab.visibility import ShownClaim
from scoring.ledger import ClaimStatus

NO_SCRIPTS_POLICY = "default-src 'none'; sandbox"


class CriterionSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    method = serializers.CharField()
    evidence_required = serializers.ListField(source="needs", child=serializers.CharField())
    automated = serializers.BooleanField(source="is_automated")


class BriefSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    version = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField(allow_blank=True)
    facts = serializers.DictField(child=serializers.CharField())
    prompt = serializers.CharField()
    prompt_sha256 = serializers.CharField()
    criteria = CriterionSerializer(many=True)
    artifacts = serializers.ListField(source="deliverables", child=serializers.CharField())


class ExhibitSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    location = serializers.CharField()
    sha256 = serializers.CharField(allow_blank=True)
    url = serializers.CharField(allow_null=True, help_text="Null for a link, or a file that you may not see.")


class CheckSerializer(serializers.Serializer[Any]):
    passed = serializers.BooleanField()
    output = serializers.CharField(allow_blank=True, help_text="Shown with the files.")


class ClaimRulingSerializer(serializers.Serializer[Any]):
    action = serializers.CharField(help_text="attest, dispute, settle, withdraw, show or hide")
    by = serializers.CharField()
    note = serializers.CharField(allow_blank=True)
    digest = serializers.CharField(help_text="The digest of the bundle that was reviewed.")
    at = serializers.DateTimeField()


class RecordSerializer(serializers.Serializer[ShownClaim]):
    id = serializers.IntegerField(source="number", help_text="The id of the claim's submission.")
    team = serializers.CharField()
    digest = serializers.CharField()
    status = serializers.CharField(help_text=", ".join(ClaimStatus))
    displayed = serializers.BooleanField(help_text="A maintainer has accepted it for the gallery.")
    brief = serializers.CharField(source="brief.id")
    brief_version = serializers.CharField(source="brief.version")
    passed = serializers.BooleanField(source="content.passed", help_text="It claims to meet the brief.")
    example = serializers.BooleanField(source="content.is_example")
    group = serializers.CharField(source="content.division.label")
    unranked = serializers.CharField(allow_blank=True, help_text="Why it is kept off the board.")
    obstacles = serializers.ListField(
        child=serializers.CharField(), help_text="Why it can never be verified."
    )
    remarks = serializers.ListField(source="content.remarks", child=serializers.CharField())
    checks = serializers.DictField(child=CheckSerializer(), help_text="The automated checks, by criterion.")
    rulings = ClaimRulingSerializer(many=True)
    manifest_url = serializers.SerializerMethodField()
    exhibits = serializers.SerializerMethodField()

    def get_manifest_url(self, claim: ShownClaim) -> str:
        return absolute_url(self, claim.file_url(claim.manifest))

    @extend_schema_field(ExhibitSerializer(many=True))
    def get_exhibits(self, claim: ShownClaim) -> Any:
        def url(each: Exhibit) -> str | None:
            return (
                absolute_url(self, claim.file_url(each.sha256)) if each.sha256 and claim.has_files else None
            )

        return ExhibitSerializer(
            [{**vars(each), "url": url(each)} for each in claim.exhibits], many=True
        ).data


class WithdrawalSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="It is public.")


class LabView(CompetitionView):
    challenge: ClaimChallenge

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if (challenge := self.competition.plugins.challenge_of(ClaimChallenge)) is None:
            raise Http404
        self.challenge = challenge

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        message = "Nothing here can be set or deleted. Only a listed maintainer's ruling verifies a claim."
        raise MethodNotAllowed(request.method, message)


class BriefList(LabView):
    serializer_class = BriefSerializer

    @extend_schema(operation_id="briefs_list", responses={200: BriefSerializer(many=True), **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """List every version of every brief, oldest first."""
        page = self.paginate_queryset(briefs_of(self.competition)) or []
        values = [each.as_value(self.challenge) for each in page]
        return self.get_paginated_response(BriefSerializer(values, many=True).data)


class BriefsDownload(LabView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="briefs_download", responses=DOWNLOAD)
    def get(self, request: Request, slug: str) -> FileResponse:
        """Download the briefs' exact files, for `podium pack --briefs` or another lab."""
        return download(pack(briefs.files(self.competition)), f"{slug}-briefs.zip")


class ClaimList(LabView):
    serializer_class = RecordSerializer

    @extend_schema(
        operation_id="records_list",
        parameters=[OpenApiParameter("displayed", bool, description="Only the claims in the gallery.")],
        responses={200: RecordSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """List the claims of every status, newest first."""
        visible = disclosure.submissions(self.viewer, self.competition)
        if request.query_params.get("displayed", "").lower() in ("true", "1"):
            visible = visibility.gallery(visible)
        shown = visibility.show_claims(self.viewer, self.competition, self.paginate_queryset(visible) or [])
        return self.get_paginated_response(self.get_serializer(shown, many=True).data)


class ClaimView(LabView, SubmissionView):
    def claim(self) -> ShownClaim:
        return visibility.show_claims(self.viewer, self.competition, [self.submission()])[0]

    def reply(self) -> Response:
        return Response(RecordSerializer(self.claim(), context={"request": self.request}).data)


class ClaimDetail(ClaimView):
    @extend_schema(operation_id="records_retrieve", responses={200: RecordSerializer, **ERRORS})
    def get(self, request: Request, slug: str, id: int) -> Response:
        """Return a claim's status, rulings, automated checks and files."""
        return self.reply()


class Withdrawal(ClaimView):
    @extend_schema(
        operation_id="records_withdraw",
        request={"application/json": WithdrawalSerializer},
        responses={200: RecordSerializer, **ERRORS},
    )
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Withdraw your claim permanently. Its manifest stays public, marked as withdrawn."""
        team, sent = self.team(), WithdrawalSerializer(data=json_object(request))
        sent.is_valid(raise_exception=True)
        verification.withdraw(self.submission(), team, sent.validated_data["reason"])
        return self.reply()


class ClaimFile(ClaimView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="records_file", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, id: int, digest: str) -> FileResponse:
        """Download an artifact, a piece of evidence or the manifest, by its SHA-256."""
        if (exhibit := self.claim().file(digest)) is None:
            raise Http404
        response = download(content := blobs.read(digest), PurePosixPath(exhibit.location).name)
        response["Content-Security-Policy"] = NO_SCRIPTS_POLICY
        if media_of(content) == "png":
            response["Content-Type"] = "image/png"
        return response
