"""API views for uploading entries and reading their results."""

from http import HTTPStatus
from pathlib import PurePath
from typing import Any

from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import SimpleRateThrottle
from rest_framework.views import APIView

from challenges.contracts.submission_kind import Entry
from competitions import disclosure
from competitions.api.base import ERRORS, CompetitionView
from competitions.api.downloads import DOWNLOAD, AnyAccept, artifact_download, attachment
from competitions.api.serializers import SubmissionSerializer, UploadSerializer
from competitions.models import Submission, Team
from competitions.submissions import intake, pending_uploads

KEY_HEADER = "Idempotency-Key"
KEY_HELP = "Any text of your choice. Sending it again gives the same submission, with 200."
RESPONSES: dict[Any, Any] = {200: SubmissionSerializer, **ERRORS}


class UploadThrottle(SimpleRateThrottle):
    """Limits the rate of all uploads, including refused ones, which no other limit counts."""

    rate = "120/minute"

    def allow_request(self, request: Request, view: APIView) -> bool:
        return request.method != "POST" or not isinstance(request.auth, Team) or self.allows(request.auth)

    def allows(self, team: Team) -> bool:
        """Count an upload, from the API or the site, and return whether it is within the rate."""
        self._team = team
        return super().allow_request(None, None)  # type: ignore[arg-type]

    def get_cache_key(self, request: Request, view: APIView) -> str:
        return f"podium-uploads-{self._team.pk}"


class SubmissionList(CompetitionView):
    serializer_class = SubmissionSerializer
    throttle_classes = [UploadThrottle]

    @extend_schema(
        operation_id="submissions_list",
        parameters=[OpenApiParameter("mine", bool, description="List only your team's submissions.")],
        responses={200: SubmissionSerializer(many=True), **ERRORS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """The scored submissions and all of your team's, newest first."""
        visible = disclosure.submissions(self.viewer, self.competition)
        if request.query_params.get("mine", "").lower() in ("true", "1"):
            visible = visible.filter(team=self.team())
        page = disclosure.show(self.viewer, self.paginate_queryset(visible) or [])
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        operation_id="submissions_create",
        request=UploadSerializer,
        parameters=[OpenApiParameter(KEY_HEADER, location=OpenApiParameter.HEADER, description=KEY_HELP)],
        responses={201: SubmissionSerializer, **RESPONSES},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Submit an entry. Follow its `url` until the status is neither queued nor running."""
        team = self.team()
        key = request.headers.get(KEY_HEADER, "")
        if len(key) > 255 or not key.isprintable():
            raise ValidationError({KEY_HEADER: ["Use at most 255 printable characters."]})
        upload = UploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        if len(request.FILES.getlist("file")) > 1:
            raise ValidationError({"file": ["Send one file, not several."]})
        file, based_on = upload.validated_data["file"], upload.validated_data["based_on"]
        entry, received_at = Entry(file.name, file.read()), pending_uploads.received_at(request._request)
        problem = upload.validated_data["problem"]
        submission, is_new = intake.submit(
            team, entry, key, based_on, received_at, problem, upload.description
        )
        data = self.get_serializer(disclosure.show(self.viewer, [submission])[0]).data
        status = HTTPStatus.CREATED if is_new else HTTPStatus.OK
        return Response(data, status, headers={"Location": data["url"]})


class SubmissionView(CompetitionView):
    def submission(self) -> Submission:
        visible = disclosure.submissions(self.viewer, self.competition)
        return get_object_or_404(visible, number=self.kwargs["id"])

    def shown(self) -> disclosure.ShownSubmission:
        return disclosure.show(self.viewer, [self.submission()])[0]


class SubmissionDetail(SubmissionView):
    @extend_schema(operation_id="submissions_retrieve", responses=RESPONSES)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """A submission's status, verdict, score and runs."""
        return Response(SubmissionSerializer(self.shown(), context={"request": request}).data)


class Cancellation(SubmissionView):
    @extend_schema(operation_id="submissions_cancel", request=None, responses=RESPONSES)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Cancel a submission of yours that is still queued. It then counts towards no limit."""
        team = self.team()
        intake.cancel_own(self.submission(), team)
        return Response(SubmissionSerializer(self.shown(), context={"request": request}).data)


class SourceDownload(SubmissionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="submissions_source", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, id: int) -> FileResponse:
        """The file, byte for byte as it was submitted."""
        submission = self.submission()
        if not disclosure.may_read_source(self.viewer, submission):
            raise Http404
        return attachment(submission.digest, f"{slug}-{id}{PurePath(submission.filename).suffix.lower()}")


class ArtifactDownload(SubmissionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="submissions_artifact", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, id: int, artifact_id: int) -> FileResponse:
        """A file that a run left, such as its replay."""
        artifacts = disclosure.submission_artifacts(self.viewer, self.submission(), artifact_id)
        return artifact_download(artifacts, artifact_id, f"{slug}-{id}")
