"""The competition's data in the REST API."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.http import Http404, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from challenges.resources.datasets import tar_chunks
from competitions import blobs
from competitions.api.base import ERRORS, CompetitionView
from competitions.api.downloads import DOWNLOAD, AnyAccept, large_download
from competitions.api.serializers import absolute_url
from formats.ml.downloads import Download, visible


class DataFileSerializer(serializers.Serializer[Download]):
    name = serializers.CharField()
    title = serializers.CharField()
    size = serializers.IntegerField()
    url = serializers.SerializerMethodField()

    def get_url(self, download: Download) -> str:
        return absolute_url(self, download.path)


class DataSerializer(serializers.Serializer[Any]):
    files = DataFileSerializer(many=True)


class DataList(CompetitionView):
    @extend_schema(operation_id="data_retrieve", responses={200: DataSerializer, **ERRORS})
    def get(self, request: Request, slug: str) -> Response:
        """The files of a machine-learning competition. It is empty before the start."""
        listed = {"files": list(visible(self.viewer, self.competition))}
        return Response(DataSerializer(listed, context={"request": request}).data)


class DataFile(CompetitionView):
    content_negotiation_class = AnyAccept

    @extend_schema(operation_id="data_file_retrieve", responses=DOWNLOAD)
    def get(self, request: Request, slug: str, name: str) -> StreamingHttpResponse:
        """One of those files."""
        for each in (each for each in visible(self.viewer, self.competition) if each.name == name):
            source = each.source
            chunks = _chunks(source) if isinstance(source, Path) else tar_chunks(source.digest, blobs.read)
            return large_download(chunks, each.size, name.rpartition("/")[2])
        raise Http404


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(2**22), b"")
