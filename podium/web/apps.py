import os
from importlib import import_module

from django.apps import AppConfig
from django.contrib.admin import apps as admin


class WebConfig(AppConfig):
    name = "podium.web"
    label = "podium_web"

    def ready(self) -> None:
        import_module("podium.celery")  # so that any Django process can wake a worker


class AdminConfig(admin.SimpleAdminConfig):
    default_site = "competitions.admin_site.Site"

    def ready(self) -> None:
        super().ready()
        # A server's processes load the admin with the URLs, which most of them never need.
        if "PODIUM_ROLE" not in os.environ:
            self.module.autodiscover()  # type: ignore[union-attr]
