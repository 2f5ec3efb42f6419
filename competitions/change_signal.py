"""Tells the web processes that something they show has changed.

This is only a hint. They poll every second anyway, so a lost message does no harm.
"""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

GROUP = "podium.changes"

logger = logging.getLogger(__name__)


def notify_changed() -> None:
    """Notify the web processes after commit. An embedded server has no channel layer, and polls faster."""
    if layer := get_channel_layer():

        def send() -> None:
            try:
                async_to_sync(layer.group_send)(GROUP, {"type": "changed"})
            except Exception as error:
                logger.warning("Could not tell the web processes of a change: %r", error)

        transaction.on_commit(send)
