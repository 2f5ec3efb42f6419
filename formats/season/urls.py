from django.urls import path

from formats.season.api import season as api
from formats.season.api import tools
from formats.season.pages import playbook, season

COMPETITION = "competitions/<slug:slug>/"

urlpatterns = [
    path(f"{COMPETITION}schedule/", season.schedule, name="schedule"),
    path(f"{COMPETITION}connect/", season.connect, name="connect"),
    path(f"{COMPETITION}attempts/", season.attempts, name="attempts"),
    path(f"{COMPETITION}attempts/<int:id>/", season.attempt, name="attempt"),
    path(f"{COMPETITION}playbooks/<int:id>/", playbook.playbook, name="playbook"),
]

api_urlpatterns = [
    path(f"{COMPETITION}schedule/", api.Schedule.as_view(), name="schedule"),
    path(f"{COMPETITION}schedule.ics", api.ScheduleFile.as_view(), name="schedule-ics"),
    path(f"{COMPETITION}attempts/", api.AttemptList.as_view(), name="attempts"),
    path(f"{COMPETITION}attempts/<int:id>/", api.AttemptDetail.as_view(), name="attempt"),
    path(f"{COMPETITION}model/", api.Model.as_view(), name="model"),
    path(f"{COMPETITION}tools/", tools.ToolList.as_view(), name="tools"),
    path(f"{COMPETITION}tools/<str:name>/", tools.ToolCall.as_view(), name="tool"),
]
