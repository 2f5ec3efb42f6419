from django.apps import AppConfig


class LadderConfig(AppConfig):
    name = "formats.ladder"
    label = "podium_ladder"
    verbose_name = "Ladder"
