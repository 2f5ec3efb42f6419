"""The site's sockets, in this process."""

import json
from unittest import mock

from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from channels.routing import URLRouter

from podium.web.urls import socket_urlpatterns


def first_message(address, client=None, token=None, **headers):
    """None if the socket is refused."""
    # The test's transaction must stay open, also while the event loop ends the board's watcher.
    with mock.patch("channels.db.close_old_connections"):
        return _first_message(address, client, token, headers)


@async_to_sync
async def _first_message(address, client, token, headers):
    path, _, query = address.partition("?")
    headers |= {"authorization": f"Bearer {token}"} if token else {}
    headers |= {"cookie": client.cookies.output(header="", sep=";", attrs=["none"])} if client else {}
    scope = {"type": "websocket", "path": path, "query_string": query.encode(), "client": ("127.0.0.1", 1)}
    scope["headers"] = [
        (name.encode(), value.encode()) for name, value in {"host": "testserver", **headers}.items()
    ]
    socket = ApplicationCommunicator(URLRouter(socket_urlpatterns), scope)
    await socket.send_input({"type": "websocket.connect"})
    is_accepted = (await socket.receive_output(30))["type"] == "websocket.accept"
    message = json.loads((await socket.receive_output(30))["text"]) if is_accepted else None
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(30)
    return message
