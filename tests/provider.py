"""A stand-in for a model provider: a local server that speaks OpenAI's chat protocol."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sandboxing.screening.review import Endpoint

KEY = "sk-test-0123456789"


def says(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return {"body": json.dumps({"id": "1", "object": "chat.completion", "choices": [choice]})}


def decides(verdict, reason="Because."):
    return says(json.dumps({"verdict": verdict, "reason": reason}))


class Provider(ThreadingHTTPServer):
    """Gives its replies in order, and then the last one for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests = [decides("approve")], []
        self.endpoint = Endpoint(f"http://127.0.0.1:{self.server_port}/v1", "reviewer", KEY, seconds=20)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def environment(self):
        chosen = self.endpoint
        return {
            "PODIUM_REVIEW_URL": chosen.url,
            "PODIUM_REVIEW_MODEL": chosen.model,
            "PODIUM_REVIEW_KEY": KEY,
        }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **asked})
        replies = self.server.replies
        self._reply(**(replies.pop(0) if len(replies) > 1 else replies[0]))

    def _reply(self, body="{}", status=200, headers=(), seconds_a_byte=0):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for byte in body.encode():
                self.wfile.write(bytes([byte]))
                time.sleep(seconds_a_byte)

    def log_message(self, *arguments):
        pass
