from django.urls import path

from leaderboards import live, pages

app_name = "podium"

urlpatterns = [
    path("", pages.home, name="home"),
    path("competitions/<slug:slug>/", pages.board, name="board"),
    path("competitions/<slug:slug>/rules/", pages.rules, name="rules"),
    path("competitions/<slug:slug>/submissions/", pages.submissions, name="submissions"),
    path("competitions/<slug:slug>/submissions/<int:number>/", pages.submission, name="submission"),
    path("competitions/<slug:slug>/sign-in/", pages.sign_in, name="sign-in"),
    path("competitions/<slug:slug>/sign-out/", pages.sign_out, name="sign-out"),
    path("challenges/<slug:challenge>/viewer.js", pages.viewer, name="viewer"),
]

socket_urlpatterns = [path("ws/competitions/<slug:slug>/", live.BoardConsumer.as_asgi())]
