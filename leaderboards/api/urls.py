from django.urls import path

from competitions.api.urls import COMPETITION
from leaderboards.api import board, teams

urlpatterns = [
    path(f"{COMPETITION}leaderboard/", board.Leaderboard.as_view(), name="leaderboard"),
    path(f"{COMPETITION}teams/<int:id>/", teams.TeamProfile.as_view(), name="team-profile"),
]
