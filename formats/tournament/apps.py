from django.apps import AppConfig


class TournamentConfig(AppConfig):
    name = "formats.tournament"
    label = "podium_tournament"
    verbose_name = "Tournament"
