"""Helpers that send a file as a download."""

import io
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request

from competitions import blobs
from competitions.api.base import ERRORS
from competitions.disclosure import ShownArtifact

BINARY = "application/octet-stream"
DOWNLOAD: dict[Any, Any] = {(200, BINARY): OpenApiTypes.BINARY, **ERRORS}


class AnyAccept(BaseContentNegotiation):
    """Ignores the Accept header: a download is always the file, and its errors are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type

    def select_parser(self, request: Request, parsers: Any) -> None:
        return None


def attachment(digest: str, filename: str) -> FileResponse:
    return download(blobs.read(digest), filename)


def download(content: bytes, filename: str) -> FileResponse:
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=filename, content_type=BINARY)


def artifact_download(artifacts: Iterable[ShownArtifact], artifact_id: int, prefix: str) -> FileResponse:
    for artifact in artifacts:
        if artifact.id == artifact_id:
            return attachment(artifact.digest, f"{prefix}-{artifact.name}")
    raise Http404


def large_download(chunks: Iterator[bytes], size: int, filename: str) -> StreamingHttpResponse:
    headers = {"Content-Length": str(size), "Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(_streamed(chunks), content_type=BINARY, headers=headers)


async def _streamed(chunks: Iterator[bytes]) -> AsyncIterator[memoryview]:
    """Django would read a synchronous iterator into memory whole. Small pieces let a slow client pause it."""
    read = sync_to_async(lambda: next(chunks, b""), thread_sensitive=False)
    while chunk := memoryview(await read()):
        for start in range(0, len(chunk), 2**18):
            yield chunk[start : start + 2**18]
