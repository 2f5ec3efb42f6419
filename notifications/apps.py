from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "notifications"
    label = "podium_notifications"
