from django.urls import path

from formats.ladder import api, pages, practice_api

MATCHES = "competitions/<slug:slug>/matches/"
MATCH = f"{MATCHES}<int:id>/"

PRACTICE = "competitions/<slug:slug>/practice/"
PRACTICE_MATCH = f"{PRACTICE}matches/<int:id>/"

urlpatterns = [
    path(PRACTICE, pages.practice_page, name="practice"),
    path(PRACTICE_MATCH, pages.practice_match, name="practice-match"),
    path(MATCHES, pages.matches, name="matches"),
    path(f"{MATCHES}<int:number>/", pages.match, name="match"),
]

api_urlpatterns = [
    path(MATCHES, api.MatchList.as_view(), name="matches"),
    path(MATCH, api.MatchDetail.as_view(), name="match"),
    path(f"{MATCH}artifacts/<int:artifact_id>/", api.MatchArtifactDownload.as_view(), name="match-artifact"),
    path(PRACTICE, practice_api.Practice.as_view(), name="practice"),
    path(f"{PRACTICE}matches/", practice_api.PracticeMatchList.as_view(), name="practice-matches"),
    path(PRACTICE_MATCH, practice_api.PracticeMatchDetail.as_view(), name="practice-match"),
    path(
        f"{PRACTICE_MATCH}artifacts/<int:artifact_id>/",
        practice_api.PracticeArtifactDownload.as_view(),
        name="practice-artifact",
    ),
]
