from django.urls import path

from competitions.api import competitions, submissions

COMPETITION = "competitions/<slug:slug>/"
SUBMISSION = f"{COMPETITION}submissions/<int:id>/"

urlpatterns = [
    path("competitions/", competitions.CompetitionList.as_view(), name="competitions"),
    path(COMPETITION, competitions.CompetitionDetail.as_view(), name="competition"),
    path(f"{COMPETITION}team/", competitions.OwnTeam.as_view(), name="team"),
    path(f"{COMPETITION}submissions/", submissions.SubmissionList.as_view(), name="submissions"),
    path(SUBMISSION, submissions.SubmissionDetail.as_view(), name="submission"),
    path(f"{SUBMISSION}source/", submissions.SourceDownload.as_view(), name="source"),
    path(
        f"{SUBMISSION}artifacts/<int:artifact_id>/", submissions.ArtifactDownload.as_view(), name="artifact"
    ),
]
