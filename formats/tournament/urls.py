from django.urls import path

from formats.tournament import api, pages

BRACKET = "competitions/<slug:slug>/bracket/"

urlpatterns = [
    path(BRACKET, pages.bracket, name="bracket"),
    path(f"{BRACKET}projector/", pages.projector, name="bracket-projector"),
    path(f"{BRACKET}<int:number>/", pages.series, name="series"),
]
api_urlpatterns = [path(BRACKET, api.Bracket.as_view(), name="bracket")]
