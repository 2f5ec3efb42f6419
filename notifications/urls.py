from django.urls import path

from notifications import pages

urlpatterns = [
    path("competitions/<slug:slug>/team/notifications/", pages.notifications, name="notifications"),
    path("unsubscribe/<str:code>/", pages.unsubscribe, name="unsubscribe"),
]
