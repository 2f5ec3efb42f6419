"""The web process: Django for HTTP, Channels for sockets, and the MCP endpoint beside them."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "podium.settings")
django_application = get_asgi_application()  # the imports below need the apps loaded

from competitions.toolbox.mcp import Endpoint  # noqa: E402
from leaderboards.urls import socket_urlpatterns  # noqa: E402
from podium.middleware import BodyLimit, Message, Receive, Send  # noqa: E402


async def no_such_socket(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


mcp, site = Endpoint(), BodyLimit(django_application)


async def http(scope: Message, receive: Receive, send: Send) -> None:
    await (mcp if scope["path"] in ("/mcp", "/mcp/") else site)(scope, receive, send)


application = ProtocolTypeRouter(
    {
        "http": http,
        "lifespan": mcp.lifespan,
        "websocket": URLRouter([*socket_urlpatterns, re_path("", no_such_socket)]),  # type: ignore[arg-type]
    }
)
