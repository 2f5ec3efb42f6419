from django.urls import path

from formats.programs import api, pages

PROBLEMS = "competitions/<slug:slug>/problems/"

urlpatterns = [
    path(PROBLEMS, pages.problems, name="problems"),
    path(f"{PROBLEMS}<slug:problem>/", pages.problem, name="problem"),
    path(f"{PROBLEMS}<slug:problem>/<path:name>", pages.file, name="problem-file"),
]
api_urlpatterns = [path(PROBLEMS, api.ProblemList.as_view(), name="problems")]
