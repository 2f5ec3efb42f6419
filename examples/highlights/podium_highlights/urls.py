from django.urls import path

from podium_highlights import views

urlpatterns = [path("competitions/<slug:slug>/highlights/", views.page, name="highlights")]
api_urlpatterns = [
    path("competitions/<slug:slug>/highlights/", views.HighlightList.as_view(), name="highlights")
]
