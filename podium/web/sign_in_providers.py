"""The services that people may sign in with, from the environment."""

import os
from collections.abc import Mapping
from typing import Any


def sign_in_providers(environment: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """Return django-allauth's SOCIALACCOUNT_PROVIDERS. Raises ValueError if a provider is only partly set."""
    providers: dict[str, Any] = {}
    if github := _variables(environment, "PODIUM_GITHUB", "ID", "SECRET"):
        providers["github"] = {"APPS": [{"client_id": github["ID"], "secret": github["SECRET"]}]}
    if oidc := _variables(environment, "PODIUM_OIDC", "ID", "SECRET", "URL"):
        app = {
            "provider_id": "sso",
            "name": environment.get("PODIUM_OIDC_NAME") or "Single sign-on",
            "client_id": oidc["ID"],
            "secret": oidc["SECRET"],
            "settings": {"server_url": oidc["URL"]},
        }
        providers["openid_connect"] = {"APPS": [app]}
    return providers


def _variables(environment: Mapping[str, str], prefix: str, *names: str) -> dict[str, str]:
    given = {name: value for name in names if (value := environment.get(f"{prefix}_{name}", "").strip())}
    if given and (missing := [name for name in names if name not in given]):
        raise ValueError(f"{prefix}_{next(iter(given))} is set, but {prefix}_{missing[0]} is not")
    return given
