from django.urls import path

from formats.ml import api, pages

DATA = "competitions/<slug:slug>/data/"

urlpatterns = [path(DATA, pages.data, name="data")]
api_urlpatterns = [
    path(DATA, api.DataList.as_view(), name="data"),
    path(f"{DATA}<path:name>", api.DataFile.as_view(), name="data-file"),
]
