from django.apps import AppConfig


class CompetitionsConfig(AppConfig):
    name = "competitions"
    label = "podium_competitions"
    verbose_name = "Podium"
