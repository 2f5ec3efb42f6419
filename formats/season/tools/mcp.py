"""The tools over MCP's Streamable HTTP. It is stateless, so any web process can take any request."""

import json
from contextlib import AbstractAsyncContextManager
from typing import Any

from django.utils import timezone
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic_core import from_json
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import Message, Receive, Scope, Send

from competitions.api.base import MAX_BODY_BYTES
from competitions.models import Team
from competitions.plugins.plugin_set import Stopped
from competitions.refusal import Refusal
from competitions.submissions.pending_uploads import RECEIVED_AT
from competitions.teams import rate_limits, tokens
from formats.season.oauth.endpoints import challenge, is_allowed_host
from formats.season.tools.catalogue import catalogue
from formats.season.tools.database import in_database
from formats.season.tools.dispatch import TOO_LARGE, dispatch

INSTRUCTIONS = (
    "Call ck_status to see what is open. ck_join starts an attempt and gives its briefing and "
    "attempt_token. Play it with the other tools, and end it with ck_submit. Practice rounds are always "
    "open, and do not count."
)

SECRET_PATH = "/mcp/t/"


async def _list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
    assert context.request
    team = context.request.scope["team"]
    try:
        listed = await in_database(lambda: catalogue(team.competition))
    except Stopped as stopped:
        raise MCPError(types.INTERNAL_ERROR, stopped.notice) from None
    return types.ListToolsResult(tools=[types.Tool(**tool) for tool in listed])


async def _call(
    context: ServerRequestContext[Any], call: types.CallToolRequestParams
) -> types.CallToolResult:
    assert context.request
    scope = context.request.scope
    result = await in_database(dispatch, scope["team"], call.name, call.arguments or {}, scope[RECEIVED_AT])
    text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=result, is_error="error" in result)


class Endpoint:
    """An ASGI application. It bypasses Django's middleware, so it checks the host and the token itself."""

    def __init__(self) -> None:
        server = Server("podium", instructions=INSTRUCTIONS, on_list_tools=_list_tools, on_call_tool=_call)
        self._manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    def lifespan(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            body = await self._body(request)  # first, because finding the team waits for other calls
            scope[RECEIVED_AT] = timezone.now()
            scope["team"] = await self._team(request)
        except ClientDisconnect:
            return
        except _Refused as refused:
            await refused.response(scope, receive, send)
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay_body() -> Message:
            return unread.pop() if unread else await receive()

        await self._manager.handle_request(scope, replay_body, send)

    async def _team(self, request: Request) -> object:
        if not is_allowed_host(request.headers.get("host", "")):
            message = "This server does not answer to that name. Its operator can add it to PODIUM_HOSTS."
            raise _Refused(421, message)
        if (origin := request.headers.get("origin")) and not is_allowed_host(origin.partition("://")[2]):
            raise _Refused(403, "Pages of other sites may not call this server.")
        scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
        if is_in_path := request.url.path.startswith(SECRET_PATH) and request.url.path != SECRET_PATH:
            scheme, token = "bearer", request.url.path.removeprefix(SECRET_PATH)
        team = await in_database(_player, token, is_in_path)
        if not (team and scheme.lower() == "bearer"):
            try:
                await in_database(rate_limits.wrong_token, request.client.host if request.client else "")
            except Refusal as refusal:
                raise _Refused(429, str(refusal), {"Retry-After": str(refusal.retry_after)}) from None
            if is_in_path:
                raise _Refused(403, "This address is not valid, or no longer. Make one on the Connect page.")
            message = "The token is missing, expired or not known. Send it as 'Authorization: Bearer TOKEN'."
            raise _Refused(401, message, {"WWW-Authenticate": challenge(request)})
        return team

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_BODY_BYTES:
                raise _Refused(413, TOO_LARGE)
        try:
            from_json(body or b"{}")
        except ValueError as error:  # the SDK would say only "Parse error"
            message = f"Send one JSON-RPC message, shallowly nested. This cannot be read: {error}."
            raise _Refused(400, message, code=types.PARSE_ERROR) from None
        return bytes(body)


def _player(token: str, is_in_path: bool) -> Team | None:
    """Return the token's team. A URL is easily seen or logged, so it takes only a token for playing."""
    digest = tokens.token_digest(token)
    return None if is_in_path and tokens.team_with(digest, "submit") else tokens.team_with(digest, "play")


class _Refused(Exception):
    def __init__(
        self,
        status: int,
        message: str,
        headers: dict[str, str] | None = None,
        code: int = types.INVALID_REQUEST,
    ) -> None:
        error = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
        self.response = JSONResponse(error, status, headers)
