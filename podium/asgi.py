"""The web process: Django for HTTP, Channels for sockets, and extensions' own ASGI applications."""

import os
from contextlib import AsyncExitStack

from channels.routing import ProtocolTypeRouter, URLRouter
from django.conf import settings
from django.core.asgi import get_asgi_application
from django.http.request import split_domain_port, validate_host
from django.urls import re_path

from competitions.plugins.extension_apps import extension_modules

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "podium.settings")
django_application = get_asgi_application()  # the imports below need the apps loaded

from podium.web import request_metrics  # noqa: E402
from podium.web.request_body import Message, Receive, Receiver, Send  # noqa: E402
from podium.web.urls import socket_urlpatterns  # noqa: E402


async def no_such_socket(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


site = Receiver(django_application)
mounted = {path: app for each in extension_modules("asgi") for path, app in each.applications.items()}
sockets = URLRouter([*socket_urlpatterns, re_path("", no_such_socket)])  # type: ignore[arg-type]


async def http(scope: Message, receive: Receive, send: Send) -> None:
    """Pass the request on. An application mounted at a path that ends with "/" gets the paths just below."""
    path = scope["path"].removesuffix("/")
    if mount := next((each for each in (path, f"{path.rpartition('/')[0]}/") if each in mounted), ""):
        scope[request_metrics.ROUTE] = [mount]
    await request_metrics.measured(mounted.get(mount, site), scope, receive, send)


async def lifespan(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    async with AsyncExitStack() as stack:
        for app in (each for each in set(mounted.values()) if hasattr(each, "lifespan")):
            await stack.enter_async_context(app.lifespan())
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})


async def websocket(scope: Message, receive: Receive, send: Send) -> None:
    """Check the Host header, which Django does for pages but Channels does not do for sockets."""
    host = split_domain_port(dict(scope["headers"]).get(b"host", b"").decode("latin-1"))[0]
    await (sockets if validate_host(host, settings.ALLOWED_HOSTS) else no_such_socket)(scope, receive, send)


application = ProtocolTypeRouter({"http": http, "lifespan": lifespan, "websocket": websocket})
