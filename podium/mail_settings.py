"""Django's and allauth's mail settings, from PODIUM_EMAIL_URL."""

from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from podium.data import SetupError

PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
EXAMPLE = "smtp+tls://USER:PASSWORD@HOST:587?from=contest@example.org"


def mail_settings(url: str, site: str) -> dict[str, Any]:
    """Return the settings. `site` is the server's public address. Raises SetupError."""
    if not url:
        return {
            "PODIUM_MAIL": False,
            "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
            "ACCOUNT_SIGNUP_FIELDS": ["username*", "password1*", "password2*"],
            "ACCOUNT_EMAIL_VERIFICATION": "none",
        }
    try:
        address = urlsplit(url)
        port = address.port or PORTS[address.scheme]
    except (KeyError, ValueError):
        address = None
    if not (address and address.scheme in PORTS and address.hostname):
        raise SetupError(
            f"PODIUM_EMAIL_URL must be like {EXAMPLE}. Percent-encode any / ? # in the password."
        )
    user = unquote(address.username or "")
    sender = user if "@" in user else f"podium@{urlsplit(site).hostname}"
    return {
        "PODIUM_MAIL": True,
        "EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend",
        "EMAIL_HOST": address.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": user,
        "EMAIL_HOST_PASSWORD": unquote(address.password or ""),
        "EMAIL_USE_SSL": address.scheme == "smtps",
        # A password is never sent in the clear.
        "EMAIL_USE_TLS": address.scheme == "smtp+tls" or (address.scheme == "smtp" and bool(user)),
        "EMAIL_TIMEOUT": 10,
        "DEFAULT_FROM_EMAIL": parse_qs(address.query).get("from", [sender])[0],
        "ACCOUNT_SIGNUP_FIELDS": ["username*", "email*", "password1*", "password2*"],
        # Accounts from before mail was set up can still sign in. Registering needs a confirmed address.
        "ACCOUNT_EMAIL_VERIFICATION": "optional",
    }
