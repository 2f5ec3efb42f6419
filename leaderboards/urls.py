from django.urls import path

from leaderboards.live.board import BoardConsumer
from leaderboards.live.messages import MessagesConsumer
from leaderboards.pages import (
    cases,
    competition,
    gallery,
    lineage,
    matches,
    messages,
    own_team,
    playbook,
    records,
    seasons,
    signing,
    submissions,
)

app_name = "podium"

urlpatterns = [
    path("", competition.home, name="home"),
    path("competitions/<slug:slug>/", competition.board, name="board"),
    path("competitions/<slug:slug>/overview/", competition.overview, name="overview"),
    path("competitions/<slug:slug>/projector/", competition.projector, name="projector"),
    path("competitions/<slug:slug>/lineage/", lineage.lineage, name="lineage"),
    path("competitions/<slug:slug>/submissions/<int:number>/diff/", lineage.diff, name="diff"),
    path("competitions/<slug:slug>/rules/", competition.rules, name="rules"),
    path("competitions/<slug:slug>/submissions/", submissions.submissions, name="submissions"),
    path("competitions/<slug:slug>/submissions/<int:number>/", submissions.submission, name="submission"),
    path("competitions/<slug:slug>/submissions/<int:number>/cases/<slug:label>/", cases.case, name="case"),
    path("competitions/<slug:slug>/submissions/<int:number>/act/", submissions.act, name="act"),
    path("competitions/<slug:slug>/submissions/<int:number>/decide/", records.decide, name="decide"),
    path("competitions/<slug:slug>/submissions/<int:number>/play/<slug:digest>/", gallery.play, name="play"),
    path("competitions/<slug:slug>/compare/<int:number>/<int:id>/", gallery.compare, name="compare"),
    path("competitions/<slug:slug>/gallery/", gallery.gallery, name="gallery"),
    path("competitions/<slug:slug>/review/", gallery.queue, name="queue"),
    path("competitions/<slug:slug>/briefs/", gallery.briefs, name="briefs"),
    path("competitions/<slug:slug>/briefs/<int:id>/", gallery.brief, name="brief"),
    path("competitions/<slug:slug>/cases/", cases.cases, name="cases"),
    path("competitions/<slug:slug>/matches/", matches.matches, name="matches"),
    path("competitions/<slug:slug>/matches/<int:number>/", matches.match, name="match"),
    path("competitions/<slug:slug>/teams/<int:id>/", matches.team, name="team"),
    path("competitions/<slug:slug>/schedule/", seasons.schedule, name="schedule"),
    path("competitions/<slug:slug>/connect/", seasons.connect, name="connect"),
    path("competitions/<slug:slug>/attempts/", seasons.attempts, name="attempts"),
    path("competitions/<slug:slug>/attempts/<int:id>/", seasons.attempt, name="attempt"),
    path("competitions/<slug:slug>/playbooks/<int:id>/", playbook.playbook, name="playbook"),
    path("competitions/<slug:slug>/pages/<slug:name>/", competition.page, name="page"),
    path("competitions/<slug:slug>/messages/", messages.messages, name="messages"),
    path("competitions/<slug:slug>/team/", own_team.own_team, name="own-team"),
    path("invitations/<slug:code>/", own_team.invitation, name="invitation"),
    path("competitions/<slug:slug>/sign-in/", signing.sign_in, name="sign-in"),
    path("competitions/<slug:slug>/sign-out/", signing.sign_out, name="sign-out"),
    path("challenges/<slug:challenge>/viewer.js", competition.viewer, name="viewer"),
]

socket_urlpatterns = [
    path("ws/competitions/<slug:slug>/", BoardConsumer.as_asgi()),
    path("ws/competitions/<slug:slug>/messages/", MessagesConsumer.as_asgi()),
]
