from django.urls import path

from competitions.plugins.extension_apps import extension_modules
from leaderboards.live.board import BoardConsumer
from podium.web import client_package
from podium.web.message_socket import MessagesConsumer
from podium.web.pages import (
    competition,
    joining,
    lineage,
    messages,
    own_team,
    sign_in,
    submissions,
    team,
    team_tokens,
)
from podium.web.team_socket import TeamConsumer

app_name = "podium"

urlpatterns = [
    path("", competition.home, name="home"),
    path("sign-in/", sign_in.sign_in_anywhere, name="token-sign-in"),
    path("client/<str:name>", client_package.client, name="client"),
    path("competitions/<slug:slug>/", competition.board, name="board"),
    path("competitions/<slug:slug>/overview/", competition.overview, name="overview"),
    path("competitions/<slug:slug>/projector/", competition.projector, name="projector"),
    path("competitions/<slug:slug>/lineage/", lineage.lineage, name="lineage"),
    path("competitions/<slug:slug>/submissions/<int:number>/diff/", lineage.diff, name="diff"),
    path("competitions/<slug:slug>/rules/", competition.rules, name="rules"),
    path("competitions/<slug:slug>/submissions/", submissions.submissions, name="submissions"),
    path("competitions/<slug:slug>/submissions/<int:number>/", submissions.submission, name="submission"),
    path("competitions/<slug:slug>/submissions/<int:number>/act/", submissions.act, name="act"),
    path("competitions/<slug:slug>/teams/<int:id>/", team.team, name="team"),
    path("competitions/<slug:slug>/pages/<slug:name>/", competition.page, name="page"),
    path("competitions/<slug:slug>/images/<str:name>", competition.image, name="image"),
    path("competitions/<slug:slug>/messages/", messages.messages, name="messages"),
    path("competitions/<slug:slug>/team/", own_team.own_team, name="own-team"),
    path("competitions/<slug:slug>/team/tokens/", team_tokens.team_tokens, name="tokens"),
    path("competitions/<slug:slug>/terms/", joining.terms, name="terms"),
    path("competitions/<slug:slug>/embed/", competition.embedded, name="embedded"),
    path("competitions/<slug:slug>/embedding/", competition.embedding, name="embedding"),
    path("invitations/<slug:code>/", own_team.invitation, name="invitation"),
    path("competitions/<slug:slug>/sign-in/", sign_in.sign_in, name="sign-in"),
    path("competitions/<slug:slug>/sign-out/", sign_in.sign_out, name="sign-out"),
    path("challenges/<slug:challenge>/viewer.js", competition.viewer, name="viewer"),
    *(route for each in extension_modules("urls") for route in getattr(each, "urlpatterns", ())),
]

socket_urlpatterns = [
    path("ws/competitions/<slug:slug>/", BoardConsumer.as_asgi()),
    path("ws/competitions/<slug:slug>/messages/", MessagesConsumer.as_asgi()),
    path("ws/competitions/<slug:slug>/team/", TeamConsumer.as_asgi()),
]
