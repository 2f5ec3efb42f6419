"""The web process: Django for HTTP, Channels for sockets, and the MCP endpoint beside them."""

import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.http.request import split_domain_port, validate_host
from django.urls import re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "podium.settings")
django_application = get_asgi_application()  # the imports below need the apps loaded

from competitions.toolbox.mcp import Endpoint  # noqa: E402
from leaderboards.urls import socket_urlpatterns  # noqa: E402
from podium.receiving import Message, Receive, Receiver, Send  # noqa: E402


async def no_such_socket(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


mcp, site = Endpoint(), Receiver(django_application)
sockets = URLRouter([*socket_urlpatterns, re_path("", no_such_socket)])  # type: ignore[arg-type]


async def http(scope: Message, receive: Receive, send: Send) -> None:
    await (mcp if scope["path"] in ("/mcp", "/mcp/") else site)(scope, receive, send)


async def websocket(scope: Message, receive: Receive, send: Send) -> None:
    """Channels does not check the Host header, as Django does for pages."""
    host = split_domain_port(dict(scope["headers"]).get(b"host", b"").decode("latin-1"))[0]
    await (sockets if validate_host(host, settings.ALLOWED_HOSTS) else no_such_socket)(scope, receive, send)


application = ProtocolTypeRouter(
    {
        "http": http,
        "lifespan": mcp.lifespan,
        "websocket": websocket,
    }
)
