"""The download of a public dataset."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from challenges.resources import datasets
from challenges.resources.provision import DatasetAudience
from competitions import blobs, disclosure
from competitions.api.base import CompetitionView
from competitions.api.downloads import BINARY, DOWNLOAD, AnyAccept
from competitions.models import Dataset


class DatasetDownload(CompetitionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="datasets_retrieve", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, problem: str, name: str) -> StreamingHttpResponse:
        """A public dataset as a tar, once the competition has started."""
        dataset = get_object_or_404(
            Dataset, problem__competition=self.competition, problem__slug=problem, name=name
        )
        is_public = dataset.audience == DatasetAudience.PUBLIC
        if not (self.viewer.is_organizer or (is_public and disclosure.has_started(self.competition))):
            raise Http404
        headers = {
            "Content-Length": str(dataset.size),
            "Content-Disposition": content_disposition_header(True, f"{name}.tar"),
        }
        chunks = _streamed(datasets.tar_chunks(dataset.digest, blobs.read))
        return StreamingHttpResponse(chunks, content_type=BINARY, headers=headers)


async def _streamed(chunks: Iterator[bytes]) -> AsyncIterator[memoryview]:
    """Django would read a synchronous iterator into memory whole. Small pieces let a slow client pause it."""
    read = sync_to_async(lambda: next(chunks, b""), thread_sensitive=False)
    while chunk := memoryview(await read()):
        for start in range(0, len(chunk), 2**18):
            yield chunk[start : start + 2**18]
