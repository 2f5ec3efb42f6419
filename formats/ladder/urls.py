from django.urls import path

from formats.ladder import api, pages

MATCHES = "competitions/<slug:slug>/matches/"

urlpatterns = [
    path(MATCHES, pages.matches, name="matches"),
    path(f"{MATCHES}<int:number>/", pages.match, name="match"),
]

api_urlpatterns = [
    path(MATCHES, api.MatchList.as_view(), name="matches"),
    path(f"{MATCHES}<int:id>/", api.MatchDetail.as_view(), name="match"),
    path(
        f"{MATCHES}<int:id>/artifacts/<int:artifact_id>/",
        api.MatchArtifactDownload.as_view(),
        name="match-artifact",
    ),
]
