"""Keeps webhooks away from the server's own networks."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings

from competitions.refusal import Refusal

MAX_URL_LENGTH = 500
NAT64, GLOBAL_UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")

Address = IPv4Address | IPv6Address


def parsed(url: str) -> httpx.URL:
    """Raise Refusal unless this is an HTTP URL."""
    try:
        found = httpx.URL(url)
        is_valid = (
            found.scheme in ("http", "https") and found.host and found.port != 0 and (found.port or 0) < 2**16
        )
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if not is_valid or len(url) > MAX_URL_LENGTH or " " in url:
        raise Refusal("invalid", f"Give a valid HTTP or HTTPS URL of up to {MAX_URL_LENGTH} characters.")
    return found


def allowed(url: httpx.URL) -> list[Address]:
    """Return the host's addresses. Raises Refusal if it has none, or any that is not public or allowed.

    Connect to these addresses and not to the name, which could resolve differently the next time.
    """
    try:
        answers = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise Refusal("invalid", f"The name {url.host} could not be resolved.") from None
    found = list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))
    if not all(map(_is_allowed, found)):
        advice = "The server's operator can allow it in PODIUM_WEBHOOK_NETWORKS."
        raise Refusal("invalid", f"{url.host} is a private or local address. {advice}")
    return found


def _is_allowed(address: Address) -> bool:
    if isinstance(address, IPv6Address):  # these forms lead to an IPv4 address
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_public = (
        address.is_global and not address.is_multicast and (address.version == 4 or address in GLOBAL_UNICAST)
    )
    return is_public or any(address in each for each in settings.PODIUM_WEBHOOK_NETWORKS)
