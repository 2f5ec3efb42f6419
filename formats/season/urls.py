from django.urls import path

from formats.season import api, pages
from formats.season.oauth.consent import consent

COMPETITION = "competitions/<slug:slug>/"

urlpatterns = [
    path(f"{COMPETITION}schedule/", pages.schedule, name="schedule"),
    path(f"{COMPETITION}connect/", pages.connect, name="connect"),
    path(f"{COMPETITION}attempts/", pages.attempts, name="attempts"),
    path(f"{COMPETITION}attempts/<int:id>/", pages.attempt, name="attempt"),
    path(f"{COMPETITION}playbooks/<int:id>/", pages.playbook, name="playbook"),
    path("oauth/consent/", consent, name="consent"),
]

api_urlpatterns = [
    path(f"{COMPETITION}schedule/", api.Schedule.as_view(), name="schedule"),
    path(f"{COMPETITION}schedule.ics", api.ScheduleFile.as_view(), name="schedule-ics"),
    path(f"{COMPETITION}attempts/", api.AttemptList.as_view(), name="attempts"),
    path(f"{COMPETITION}attempts/<int:id>/", api.AttemptDetail.as_view(), name="attempt"),
    path(f"{COMPETITION}model/", api.Model.as_view(), name="model"),
    path(f"{COMPETITION}tools/", api.ToolList.as_view(), name="tools"),
    path(f"{COMPETITION}tools/<str:name>/", api.ToolCall.as_view(), name="tool"),
]
