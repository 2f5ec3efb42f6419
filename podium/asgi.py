"""The web process: Django for HTTP, Channels for sockets."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "podium.settings")
django_application = get_asgi_application()  # the imports below need the apps loaded

from leaderboards.urls import socket_urlpatterns  # noqa: E402
from podium.middleware import BodyLimit, Message, Receive, Send  # noqa: E402


async def no_such_socket(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


application = ProtocolTypeRouter(
    {
        "http": BodyLimit(django_application),
        "websocket": URLRouter([*socket_urlpatterns, re_path("", no_such_socket)]),  # type: ignore[arg-type]
    }
)
