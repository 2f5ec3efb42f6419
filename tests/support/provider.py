"""A stand-in for a model provider: a local server that speaks OpenAI's chat protocol."""

import json
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sandboxing.endpoint import Endpoint
from tests.support.waiting import PATIENCE_SECONDS

KEY = "sk-test-0123456789"


def says(content, finish_reason="stop", tokens=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    usage = {"usage": {"total_tokens": tokens}} if tokens else {}
    return {"body": json.dumps({"id": "1", "object": "chat.completion", "choices": [choice], **usage})}


def streams(content, tokens, size=16, tool_calls=()):
    deltas = [{"content": content[start : start + size]} for start in range(0, len(content), size)]
    deltas += [{"tool_calls": [call]} for call in tool_calls]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events = [*map(json.dumps, [*chunks, {"choices": [], "usage": {"total_tokens": tokens}}]), "[DONE]"]
    return {
        "body": "".join(f"data: {each}\n\n" for each in events),
        "headers": {"Content-Type": "text/event-stream"},
    }


def decides(verdict, reason="Because."):
    return says(json.dumps({"verdict": verdict, "reason": reason}))


class Provider(ThreadingHTTPServer):
    """Gives its replies in order, and then the last one for ever. A function gets the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests = [decides("approve")], []
        self.endpoint = Endpoint(
            f"http://127.0.0.1:{self.server_port}/v1", "reviewer", KEY, seconds=PATIENCE_SECONDS
        )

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
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self._reply(**(reply(asked) if callable(reply) else reply))

    def _reply(self, body="{}", status=200, headers=(), seconds_a_byte=0, gate=None):
        """With a gate, all after the first line waits for it."""
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for byte in body.encode():
                self.wfile.write(bytes([byte]))
                time.sleep(seconds_a_byte)
                assert not gate or byte != ord("\n") or gate.wait(PATIENCE_SECONDS)

    def log_message(self, *arguments):
        pass
