"""LocalRunner HTTP servers, for a test to talk to."""

import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def in_background(server):
    """It stops even if the test fails. On a closed socket, its thread would spin for the rest of the run."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
