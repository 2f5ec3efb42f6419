from django.urls import path

from competitions.api import cases, claims, competitions, matches, messages, seasons, submissions, tools

COMPETITION = "competitions/<slug:slug>/"
SUBMISSION = f"{COMPETITION}submissions/<int:id>/"
RECORD = f"{COMPETITION}records/<int:id>/"
MATCH = f"{COMPETITION}matches/<int:id>/"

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
    path(
        f"{SUBMISSION}artifacts/<int:artifact_id>/", submissions.ArtifactDownload.as_view(), name="artifact"
    ),
    path(f"{SUBMISSION}cases/", cases.CaseRunList.as_view(), name="submission-cases"),
    path(f"{COMPETITION}kit/", competitions.KitDownload.as_view(), name="kit"),
    path(f"{COMPETITION}final-entry/", cases.FinalEntry.as_view(), name="final-entry"),
    path(f"{COMPETITION}provider-key/", cases.OwnProviderKey.as_view(), name="provider-key"),
    path(f"{COMPETITION}briefs/", claims.BriefList.as_view(), name="briefs"),
    path(f"{COMPETITION}briefs.zip", claims.BriefsDownload.as_view(), name="briefs-zip"),
    path(f"{COMPETITION}records/", claims.RecordList.as_view(), name="records"),
    path(RECORD, claims.RecordDetail.as_view(), name="record"),
    path(f"{RECORD}withdrawal/", claims.Withdrawal.as_view(), name="withdrawal"),
    path(f"{RECORD}files/<slug:digest>/", claims.RecordFile.as_view(), name="record-file"),
    path(f"{COMPETITION}matches/", matches.MatchList.as_view(), name="matches"),
    path(MATCH, matches.MatchDetail.as_view(), name="match"),
    path(
        f"{MATCH}artifacts/<int:artifact_id>/", matches.MatchArtifactDownload.as_view(), name="match-artifact"
    ),
    path(f"{COMPETITION}schedule/", seasons.Schedule.as_view(), name="schedule"),
    path(f"{COMPETITION}schedule.ics", seasons.ScheduleFile.as_view(), name="schedule-ics"),
    path(f"{COMPETITION}attempts/", seasons.AttemptList.as_view(), name="attempts"),
    path(f"{COMPETITION}attempts/<int:id>/", seasons.AttemptDetail.as_view(), name="attempt"),
    path(f"{COMPETITION}model/", seasons.Model.as_view(), name="model"),
    path(f"{COMPETITION}tools/", tools.ToolList.as_view(), name="tools"),
    path(f"{COMPETITION}tools/<str:name>/", tools.ToolCall.as_view(), name="tool"),
]
