"""Local receivers of what Podium sends: a real SMTP server, and an HTTP server for webhooks."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager, suppress
from http.server import ThreadingHTTPServer

from aiosmtpd.controller import Controller
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from standardwebhooks import Webhook

from benchmarks.services import free_ports
from competitions import events
from notifications import outbox
from tests.support.http_servers import QuietHandler
from tests.support.waiting import PATIENCE_SECONDS


class Mailbox:
    def __init__(self):
        self.messages, self.port, self.refusal = [], free_ports(1)[0], ""
        self.url = f"smtp://127.0.0.1:{self.port}?from=contest@example.org"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.last_bytes = envelope.content
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def take(self):
        """Each message's reader and subject. It empties the box."""
        taken, self.messages = self.messages, []
        return sorted((each["To"].partition("@")[0], each["Subject"].partition("] ")[2]) for each in taken)


@contextmanager
def smtp_server():
    controller = Controller(box := Mailbox(), "127.0.0.1", box.port, server_hostname="localhost")
    controller.start()
    try:
        yield box
    finally:
        controller.stop()


class Receiver(ThreadingHTTPServer):
    """A request to /slow waits for `gate`."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.requests, self.status, self.gate = [], 204, threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def verified(self, secret):
        """The payloads, checked by the reference library, once for each id."""
        by_id = {
            head["webhook-id"]: Webhook(secret).verify(body, head)
            for path, head, body in self.requests
            if path == "/hook"
        }
        return list(by_id.values())

    @property
    def payloads(self):
        return [json.loads(body) for *_, body in self.requests]


class Handler(QuietHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/slow":
            self.server.gate.wait(PATIENCE_SECONDS)
        with suppress(ConnectionError):
            self.send_response(self.server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b"ok" * (self.server.status == 200))


def flush():
    """Do what the clock does about events, until nothing is due."""
    events.publish_phase_changes()
    events.deliver_pending()
    outbox.send_due(PATIENCE_SECONDS)


def member(event, name, team="Red", is_confirmed=True):
    """The browser of a new member, whose address is NAME@example.org."""
    browser = event.account(name)
    user = User.objects.get(username=name)
    EmailAddress.objects.create(
        user=user, email=f"{name}@example.org", verified=is_confirmed
    ).set_as_primary()
    event.team(team).members.create(competition=event.competition, user=user)
    return browser
