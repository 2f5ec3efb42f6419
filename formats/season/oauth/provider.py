"""Gives the MCP SDK's OAuth handlers access to the stored clients and grants."""

from django.core import signing
from django.urls import reverse
from mcp.server.auth import provider as sdk
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyHttpUrl, AnyUrl

from formats.season.oauth import grants
from formats.season.tools.database import in_database

MAX_METADATA_BYTES = 8192
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
RUN_BY_BROWSERS = ("javascript", "vbscript", "data", "blob", "file", "about")


class Provider(
    sdk.OAuthAuthorizationServerProvider[sdk.AuthorizationCode, sdk.RefreshToken, sdk.AccessToken]
):
    def __init__(self, resource: AnyHttpUrl) -> None:
        self._resource = str(resource)

    async def get_client(self, client_id: str) -> Client | None:
        found = await in_database(grants.client_with, client_id)
        return Client.model_validate(found.metadata) if found else None

    async def register_client(self, client_info: Client) -> None:
        if not (client_info.redirect_uris and all(map(_is_safe, client_info.redirect_uris))):
            advice = "A redirect URI must use HTTPS, a loopback address or an app's own scheme."
            raise sdk.RegistrationError("invalid_redirect_uri", advice)
        if len(text := client_info.model_dump_json()) > MAX_METADATA_BYTES or "\\u0000" in text:
            limit = f"The metadata must be text of up to {MAX_METADATA_BYTES:,} characters."
            raise sdk.RegistrationError("invalid_client_metadata", limit)
        await in_database(grants.register, client_info.client_id, client_info.model_dump(mode="json"))

    async def authorize(self, client: Client, params: sdk.AuthorizationParams) -> str:
        """Return the address of the consent page. Nothing is stored until somebody consents."""
        if params.resource and params.resource.rstrip("/") not in (
            self._resource,
            self._resource.removesuffix("/mcp"),
        ):
            raise sdk.AuthorizeError("invalid_target", f"This server gives tokens only for {self._resource}.")
        if "\0" in params.code_challenge:
            raise sdk.AuthorizeError("invalid_request", "The code challenge is not valid.")
        asked = signing.dumps([client.client_id, params.model_dump(mode="json")], salt=grants.REQUEST_SALT)
        return reverse("podium:consent", query={"request": asked})

    async def load_authorization_code(
        self, client: Client, authorization_code: str
    ) -> sdk.AuthorizationCode | None:
        if (
            found := await in_database(grants.find, client.client_id, "code_digest", authorization_code)
        ) is None:
            return None
        expires_at = (found.created_at + grants.CODE_LIFETIME).timestamp()
        return sdk.AuthorizationCode(
            code=authorization_code, client_id=client.client_id, expires_at=expires_at, **found.request
        )

    async def exchange_authorization_code(
        self, client: Client, authorization_code: sdk.AuthorizationCode
    ) -> OAuthToken:
        return await _exchanged("code_digest", authorization_code.code)

    async def load_refresh_token(self, client: Client, refresh_token: str) -> sdk.RefreshToken | None:
        found = await in_database(grants.find, client.client_id, "refresh_digest", refresh_token)
        if found is None:
            return None
        return sdk.RefreshToken(
            token=refresh_token, client_id=client.client_id, scopes=found.request["scopes"]
        )

    async def exchange_refresh_token(
        self, client: Client, refresh_token: sdk.RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await _exchanged("refresh_digest", refresh_token.token)

    async def load_access_token(self, token: str) -> sdk.AccessToken | None:
        """Find a token that is being revoked. /mcp checks tokens itself."""
        client_id = await in_database(grants.client_of, token)
        return sdk.AccessToken(token=token, client_id=client_id, scopes=[]) if client_id else None

    async def revoke_token(self, token: sdk.AccessToken | sdk.RefreshToken) -> None:
        await in_database(grants.revoke, token.token)


def _is_safe(address: AnyUrl) -> bool:
    return address.scheme not in RUN_BY_BROWSERS and (address.scheme != "http" or address.host in LOOPBACK)


async def _exchanged(field: str, secret: str) -> OAuthToken:
    if (issued := await in_database(grants.exchange, field, secret)) is None:
        raise sdk.TokenError("invalid_grant", "It has been used already.")
    seconds = int(grants.ACCESS_LIFETIME.total_seconds())
    return OAuthToken(access_token=issued[0], refresh_token=issued[1], expires_in=seconds)
