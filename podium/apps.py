from importlib import import_module

from django.apps import AppConfig


class PodiumConfig(AppConfig):
    name = "podium"

    def ready(self) -> None:
        import_module("podium.celery")  # so that any Django process can wake a worker
