from django.urls import path

from formats.ladder import api, pages

MATCHES = "competitions/<slug:slug>/matches/"
MATCH = f"{MATCHES}<int:id>/"

urlpatterns = [
    path(MATCHES, pages.matches, name="matches"),
    path(f"{MATCHES}<int:number>/", pages.match, name="match"),
]

api_urlpatterns = [
    path(MATCHES, api.MatchList.as_view(), name="matches"),
    path(MATCH, api.MatchDetail.as_view(), name="match"),
    path(f"{MATCH}artifacts/<int:artifact_id>/", api.MatchArtifactDownload.as_view(), name="match-artifact"),
]
