from django.urls import path

from competitions.api import competitions, datasets, finals, messages, submissions

COMPETITION = "competitions/<slug:slug>/"
SUBMISSION = f"{COMPETITION}submissions/<int:id>/"
ARTIFACT = f"{SUBMISSION}artifacts/<int:artifact_id>/"

urlpatterns = [
    path("competitions/", competitions.CompetitionList.as_view(), name="competitions"),
    path("team/", competitions.TeamOfToken.as_view(), name="team-of-token"),
    path(COMPETITION, competitions.CompetitionDetail.as_view(), name="competition"),
    path(f"{COMPETITION}team/", competitions.OwnTeam.as_view(), name="team"),
    path(f"{COMPETITION}team/token/", competitions.NewToken.as_view(), name="token"),
    path(f"{COMPETITION}archive.zip", competitions.ArchiveDownload.as_view(), name="archive"),
    path(f"{COMPETITION}messages/", messages.MessageList.as_view(), name="messages"),
    path(f"{COMPETITION}submissions/", submissions.SubmissionList.as_view(), name="submissions"),
    path(SUBMISSION, submissions.SubmissionDetail.as_view(), name="submission"),
    path(f"{SUBMISSION}cancellation/", submissions.Cancellation.as_view(), name="cancellation"),
    path(f"{SUBMISSION}source/", submissions.SourceDownload.as_view(), name="source"),
    path(ARTIFACT, submissions.ArtifactDownload.as_view(), name="artifact"),
    path(
        f"{COMPETITION}problems/<slug:problem>/datasets/<slug:name>.tar",
        datasets.DatasetDownload.as_view(),
        name="dataset",
    ),
    path(f"{COMPETITION}kit/", competitions.KitDownload.as_view(), name="kit"),
    path(f"{COMPETITION}final-entry/", finals.FinalEntry.as_view(), name="final-entry"),
]
