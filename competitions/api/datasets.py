"""The download of a public dataset."""

from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from challenges.resources import datasets
from challenges.resources.provision import DatasetAudience
from competitions import blobs, disclosure
from competitions.api.base import CompetitionView
from competitions.api.downloads import DOWNLOAD, AnyAccept, large_download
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
        return large_download(datasets.tar_chunks(dataset.digest, blobs.read), dataset.size, f"{name}.tar")
