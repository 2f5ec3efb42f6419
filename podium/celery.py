"""The Celery app."""

import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "podium.settings")

app = Celery("podium")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for every thread of the web process
app.autodiscover_tasks(["competitions"])


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from setting up logging its own way."""
