from django.apps import AppConfig


class SeasonConfig(AppConfig):
    name = "formats.season"
    label = "podium_season"
    verbose_name = "Season"
