"""Makes one try at a delivery. Nothing here uses the database, so it can run in any thread."""

import asyncio
import json
import re
import smtplib
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.core.mail import EmailMessage
from standardwebhooks import Webhook as Signer

from competitions.refusal import Refusal
from notifications import addresses
from notifications.models import Delivery, Webhook

TIMEOUT_SECONDS = 15
MAX_CHAT_LENGTH = 1700  # Discord takes 2,000 characters
# With no query, which Apprise would read as its own options.
CHAT = re.compile(
    r"https://(hooks\.slack\.com/services/[A-Z0-9]+/[A-Z0-9]+/[A-Za-z0-9]+"
    r"|discord(app)?\.com/api/webhooks/[0-9]+/[A-Za-z0-9_-]+)/?"
)


class Outcome(NamedTuple):
    is_delivered: bool
    text: str
    is_final: bool = False  # another try would fail too


def is_chat(url: str) -> bool:
    return bool(CHAT.fullmatch(url))


def send(delivery: Delivery) -> Outcome:
    if delivery.webhook is None:
        return _mail(delivery)
    return (
        _chat(delivery, delivery.webhook)
        if is_chat(delivery.webhook.url)
        else _signed(delivery, delivery.webhook)
    )


def _signed(delivery: Delivery, webhook: Webhook) -> Outcome:
    body, now = json.dumps(delivery.content), datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Podium",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(delivery.message_id, now, body),
    }
    try:
        url = addresses.parsed(webhook.url)
        posting = _post(url, addresses.allowed(url), headers, body)
        status = asyncio.run(asyncio.wait_for(posting, TIMEOUT_SECONDS))  # httpx limits only each read
    except Refusal as refusal:
        return Outcome(False, str(refusal))
    except (TimeoutError, httpx.TimeoutException):
        return Outcome(False, f"No answer in {TIMEOUT_SECONDS} s")
    except httpx.HTTPError as error:
        return Outcome(False, f"No answer: {error}")
    return Outcome(httpx.codes.is_success(status), f"HTTP {status}", is_final=status == httpx.codes.GONE)


async def _post(url: httpx.URL, found: list[addresses.Address], headers: dict[str, str], body: str) -> int:
    """Post to the first address that takes a connection. Follow no redirect, and read no body."""
    headers, extensions = {**headers, "Host": url.netloc.decode()}, {"sni_hostname": url.raw_host.decode()}
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=5)
    async with httpx.AsyncClient(timeout=timeout, trust_env=False) as client:
        for address in found:
            pinned = url.copy_with(host=str(address))
            try:
                async with client.stream(
                    "POST", pinned, content=body, headers=headers, extensions=extensions
                ) as answer:
                    return answer.status_code
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == found[-1]:
                    raise
    raise AssertionError("A host has at least one address.")


def _chat(delivery: Delivery, webhook: Webhook) -> Outcome:
    import apprise  # slow to import, and seldom needed

    chat = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Podium", image_url_mask="", image_url_logo=""))
    chat.add(webhook.url)
    text = f"{delivery.content['text'][:MAX_CHAT_LENGTH]}\n{delivery.content['data']['url']}"
    is_sent = bool(chat.notify(text))
    return Outcome(is_sent, "Posted" if is_sent else "The chat did not take it")


def _mail(delivery: Delivery) -> Outcome:
    if not settings.PODIUM_MAIL:
        return Outcome(False, "The server no longer sends mail")
    headers = {"Message-ID": f"<{delivery.message_id}@{urlsplit(settings.PODIUM_URL).hostname}>"}
    headers["Auto-Submitted"] = "auto-generated"
    if link := delivery.content.get("unsubscribe"):
        headers |= {"List-Unsubscribe": f"<{link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    try:
        EmailMessage(
            delivery.content["subject"], delivery.content["body"], to=[delivery.address], headers=headers
        ).send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, reason)] = error.recipients.values()
        return Outcome(False, f"{code} {reason.decode(errors='replace')}", is_final=code >= 500)
    except OSError as error:
        return Outcome(False, f"The mail server did not take it: {error}")
    return Outcome(True, "Sent")
