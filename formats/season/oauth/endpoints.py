"""Serves the MCP SDK's OAuth routes, under whichever of the server's names a client uses."""

from functools import lru_cache

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from mcp.server.auth import routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from pydantic import AnyHttpUrl
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from competitions.refusal import Refusal
from competitions.teams import rate_limits
from formats.season.oauth.provider import Provider
from formats.season.tools.database import in_database

RESOURCE_METADATA = "/.well-known/oauth-protected-resource/mcp"
PATHS = (
    *(RESOURCE_METADATA, "/.well-known/oauth-authorization-server"),
    *(routes.AUTHORIZATION_PATH, routes.TOKEN_PATH, routes.REGISTRATION_PATH, routes.REVOCATION_PATH),
)
MAX_REGISTRATIONS_PER_MINUTE = 60


def is_allowed_host(host: str) -> bool:
    return validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def challenge(request: Request) -> str:
    """Return the WWW-Authenticate header that leads a client to OAuth, where the server offers it."""
    origin = _origin(request)
    return f'Bearer resource_metadata="{origin}{RESOURCE_METADATA}"' if _routes(origin) else "Bearer"


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope)
    served = _routes(_origin(request)) if is_allowed_host(request.headers.get("host", "")) else None
    if served is None:
        await _error(404, "OAuth needs HTTPS, and a name from PODIUM_HOSTS.")(scope, receive, send)
        return
    if scope["path"] == routes.REGISTRATION_PATH:
        key = f"oauth-clients-{request.client.host if request.client else ''}"
        limit = f"An address may register {MAX_REGISTRATIONS_PER_MINUTE} clients a minute."
        try:
            await in_database(rate_limits.spend, key, MAX_REGISTRATIONS_PER_MINUTE, limit)
        except Refusal as refusal:
            await _error(429, str(refusal))(scope, receive, send)
            return
    await served(scope, receive, send)


def _error(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": "invalid_request", "error_description": message}, status)


def _origin(request: Request) -> str:
    return f"{request.scope['scheme']}://{request.headers.get('host', '')}"


@lru_cache(maxsize=16)
def _routes(origin: str) -> Starlette | None:
    try:
        issuer, resource = AnyHttpUrl(origin), AnyHttpUrl(f"{origin}/mcp")
        served = routes.create_auth_routes(
            Provider(resource),
            issuer,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
    except ValueError:  # the specification allows plain HTTP only on loopback
        return None
    return Starlette(
        routes=served + routes.create_protected_resource_routes(resource, [issuer], None, "Podium")
    )
