from django.urls import path

from formats.cases import api, pages

COMPETITION = "competitions/<slug:slug>/"

urlpatterns = [
    path(f"{COMPETITION}cases/", pages.cases, name="cases"),
    path(f"{COMPETITION}submissions/<int:number>/cases/<slug:label>/", pages.case, name="case"),
]

api_urlpatterns = [
    path(f"{COMPETITION}cases/", api.Grid.as_view(), name="cases"),
    path(f"{COMPETITION}submissions/<int:id>/cases/", api.CaseRunList.as_view(), name="submission-cases"),
    path(f"{COMPETITION}provider-key/", api.OwnProviderKey.as_view(), name="provider-key"),
]
