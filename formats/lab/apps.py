from django.apps import AppConfig


class LabConfig(AppConfig):
    name = "formats.lab"
    label = "podium_lab"
    verbose_name = "Lab"
