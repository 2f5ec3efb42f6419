"""Tells the web processes that something which they show has changed.

It is only a hint to look now. They look every second anyway, so a lost one loses nothing.
"""

import logging

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.db import transaction

GROUP = "podium.changes"

logger = logging.getLogger(__name__)


def notify_changed() -> None:
    """Once the transaction commits. An embedded server has no channel layer, and looks more often."""
    if layer := get_channel_layer():

        def send() -> None:
            try:
                async_to_sync(layer.group_send)(GROUP, {"type": "changed"})
            except Exception as error:
                logger.warning("Could not tell the web processes of a change: %r", error)

        transaction.on_commit(send)
