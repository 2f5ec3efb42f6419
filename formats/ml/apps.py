from django.apps import AppConfig


class MlConfig(AppConfig):
    name = "formats.ml"
    label = "podium_ml"
    verbose_name = "Machine learning"
