"""Sending a stored file."""

import io
from collections.abc import Iterable
from typing import Any

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from competitions import blobs
from competitions.api.base import ERRORS
from competitions.disclosure import ShownArtifact

DOWNLOAD: dict[Any, Any] = {(200, "application/octet-stream"): OpenApiTypes.BINARY, **ERRORS}


class AnyAccept(BaseContentNegotiation):
    """A download is what it is, whatever the client asked for, and its errors are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type

    def select_parser(self, request: Request, parsers: Any) -> None:
        return None


def attachment(digest: str, filename: str) -> FileResponse:
    return download(blobs.read(digest), filename)


def download(content: bytes, filename: str) -> FileResponse:
    return FileResponse(
        io.BytesIO(content), as_attachment=True, filename=filename, content_type="application/octet-stream"
    )


def one_of(shown: Iterable[ShownArtifact], wanted: int, prefix: str) -> FileResponse:
    for artifact in shown:
        if artifact.id == wanted:
            return attachment(artifact.digest, f"{prefix}-{artifact.name}")
    raise Http404
